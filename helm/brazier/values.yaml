# The operator runs this image, and so do applications that name none. Build it from the Dockerfile.
image:
  repository: brazier
  # If this is empty, the chart's version is used.
  tag: ''
  # A digest, such as sha256:..., takes the place of the tag.
  digest: ''
  pullPolicy: IfNotPresent
  # These serve the chart's own pods. Applications take theirs from their service account or pod template.
  pullSecrets: []

# Applications in these namespaces are run. An empty list means all namespaces.
namespaces: []

# These go on every object of the chart, and the labels on its pods too.
commonLabels: {}
commonAnnotations: {}

# Whether to leave user and group ids to the platform. Unset, OpenShift is detected from its API.
openShift: null

rbac:
  # Whether the built-in roles admin, edit and view cover Brazier's resources. Unset, they do, unless `namespaces` is
  # set and `admission.checkNodes` is off, where the chart makes nothing cluster-wide.
  aggregateRoles: null

admission:
  # Whether an application waits for room on the nodes. Turn it off with a node autoscaler, which acts only on pods
  # that exist, or where the operator may not read nodes and pods of the whole cluster.
  checkNodes: true

encryption:
  # Whether the operator, drivers, executors and the chart's Redis use TLS. A change restarts Redis.
  enabled: true
  # Whether an image of release 0.1.0, whose links are plain text, may run.
  allowOldImages: true

# Every application starts from these, and its own spec wins.
applicationDefaults:
  sparkConf: {}
  # This pod template is for drivers and executors. A container without a name or an image is the driver or executor.
  template: {}
  driver:
    template: {}
  executor:
    template: {}

operator:
  # One replica leads, and the others stand by.
  replicas: 1
  logLevel: info
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 512Mi }
  # `redis` and `history` take all the values from here to the end of this section too.
  env: []
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # These are laid over settings that meet the restricted Pod Security Standard.
  podSecurityContext: {}
  securityContext: {}

redis:
  # `acl` gives each application a Redis user that is confined to its own keys. `none` gives them all the operator's
  # password, for a managed server that forbids ACL SETUSER.
  isolation: acl
  # One application's shuffle blocks may take this fraction of Redis. The rest go to its executors' disks.
  applicationShare: 0.5
  image: docker.io/library/redis:7.2-alpine
  # This is the container's limit, in Mi or Gi. Three quarters of it hold data.
  memory: 2Gi
  cpu: 100m
  # This names a Secret with the key `password`. If it is empty, the operator makes one.
  existingSecret: ''
  # With persistence, checkpoints and shuffle blocks outlast a restart of Redis, and every block is written to disk.
  persistence:
    enabled: false
    # The append-only file grows to about twice the data before Redis rewrites it.
    size: 8Gi
    storageClassName: ''
    existingClaim: ''
  # Set these to use your own server or Cluster instead. Sentinel is not supported.
  external:
    # This names a Secret whose key `url` is redis://user:password@host:port, or rediss:// for TLS.
    existingSecret: ''
    # This is the certificate authority to trust, as PEM.
    ca: ''

# The history server shows the Web UI of finished applications. It turns event logs on for every application.
history:
  enabled: false
  # Give either an s3:// URL, or the source of a volume that drivers and the server can all mount, such as
  # { nfs: { server: files, path: /events } }. A claim must exist in every namespace that runs applications.
  url: ''
  volume: {}
  # The server takes these for its access to S3. Give drivers theirs in `applicationDefaults`.
  sparkConf: {}
  envFrom: []
  serviceAccountName: ''
  resources:
    requests: { cpu: 50m, memory: 256Mi }
    limits: { memory: 1Gi }

# The Web UI of a running application has no login. See `networkPolicy.uiFrom` too.
ui:
  service:
    enabled: false
    annotations: {}
  # An Ingress serves each UI at /applications/NAMESPACE/NAME, and brings the Service with it.
  ingress:
    enabled: false
    className: ''
    host: ''
    annotations: {}
    tls: []

networkPolicy:
  enabled: true
  # These peers may reach Web UIs and drivers' metrics, as the `from` of a NetworkPolicy. Port-forwarding needs none.
  uiFrom: []

monitoring:
  # PodMonitors are for the Prometheus operator.
  podMonitor:
    enabled: false
    labels: {}
  # The dashboard is a ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: { grafana_dashboard: '1' }
