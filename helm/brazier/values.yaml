# The image of the operator, and of applications that name none. Build it from the Dockerfile.
image:
  repository: brazier
  # Empty, it is the chart's version.
  tag: ''
  pullPolicy: IfNotPresent
  # For the operator and Redis. Applications take theirs from their service account or pod template.
  pullSecrets: []

# The namespaces whose applications are run. Empty, it is all of them.
namespaces: []

admission:
  # Whether an application waits for room on the nodes. Turn it off with a node autoscaler, which acts only on pods
  # that exist, or where the operator may not read nodes and pods of the whole cluster.
  checkNodes: true

operator:
  # One leads, and the others stand by.
  replicas: 1
  logLevel: info
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 512Mi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

redis:
  # `acl` gives each application a Redis user that is confined to its own keys. `none` gives them all the operator's
  # password, for a managed server that forbids ACL SETUSER.
  isolation: acl
  image: docker.io/library/redis:7.2-alpine
  # The container's limit, in Mi or Gi. Three quarters of it hold data, and blocks beyond that go to executors' disks.
  memory: 2Gi
  cpu: 100m
  # A Secret with the key `password`. Empty, the chart makes one. Set it if you render with `helm template`.
  existingSecret: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Use your own server or Cluster instead.
  external:
    # A Secret whose key `url` is redis://user:password@host:port, or rediss:// for TLS.
    existingSecret: ''
    # The certificate authority to trust, as PEM.
    ca: ''

networkPolicy:
  enabled: true
  # Where applications' pods get a policy if `namespaces` is empty.
  applicationNamespaces: [default]
  # Who may reach a driver's Web UI and metrics, as the `from` of a NetworkPolicy. Port-forwarding needs none.
  uiFrom: []

monitoring:
  # For the Prometheus operator.
  podMonitor:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: { grafana_dashboard: '1' }
