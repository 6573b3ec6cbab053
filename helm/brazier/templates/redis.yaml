{{- if not .Values.redis.external.existingSecret }}
{{- $redis := .Values.redis }}
{{- /* Release 0.1.0 has a Deployment named RELEASE-redis, which runs beside this one during an upgrade. */}}
{{- $name := printf "%s-redis-server" .Release.Name }}
{{- $bothServers := include "brazier.labels" (list . "redis") | fromYaml }}
{{- $labels := merge (dict "brazier.dev/redis-generation" "2") $bothServers }}
{{- $doNotConsolidate := dict "karpenter.sh/do-not-disrupt" "true" "cluster-autoscaler.kubernetes.io/safe-to-evict" "false" }}
{{- $mebibytes := mul (regexFind "[0-9]+" $redis.memory) (ternary 1024 1 (hasSuffix "Gi" $redis.memory)) }}
apiVersion: v1
kind: Service
metadata: {{ include "brazier.metadata" (dict "root" . "name" (printf "%s-redis" .Release.Name)) }}
spec:
  selector: {{ toJson $bothServers }}
  # Each target port is named by only one of the two servers, so each port reaches only that one.
  ports:
    - { name: redis, port: 6379, targetPort: redis }
    - { name: server, port: 6380, targetPort: server }
{{- if and $redis.persistence.enabled (not $redis.persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{ include "brazier.metadata" (dict "root" . "name" $name) }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $redis.persistence.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ $redis.persistence.size }} }
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ include "brazier.metadata" (dict "root" . "name" $name "labels" $labels) }}
spec:
  # Two servers behind one port would each have half the blocks.
  strategy: { type: Recreate }
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata: {{- include "brazier.podMetadata" (dict "root" . "values" $redis "labels" $labels "annotations" $doNotConsolidate) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "brazier.podSettings" (list . $redis) | nindent 6 }}
      containers:
        - name: redis
          image: {{ $redis.image | quote }}
          command: [redis-server]
          args:
            - --requirepass
            - $(REDISCLI_AUTH)
            - --maxmemory
            - {{ div (mul $mebibytes 3) 4 }}mb
            - --maxmemory-policy
            - noeviction
            - --save
            - ""
            {{- if $redis.persistence.enabled }}
            - --appendonly
            - "yes"
            - --dir
            - /data
            {{- end }}
            {{- if .Values.encryption.enabled }}
            - --port
            - "0"
            - --tls-port
            - "6380"
            - --tls-cert-file
            - /tls/tls.crt
            - --tls-key-file
            - /tls/tls.key
            - --tls-auth-clients
            - "no"
            - --tls-ciphersuites
            - TLS_AES_128_GCM_SHA256
            {{- else }}
            - --port
            - "6380"
            {{- end }}
          env:
            - name: REDISCLI_AUTH
              valueFrom: { secretKeyRef: { name: {{ include "brazier.redisSecret" . | quote }}, key: password } }
            {{- range $redis.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: server, containerPort: 6380 }
          readinessProbe:
            tcpSocket: { port: server }
            periodSeconds: 2
          resources:
            requests: { cpu: {{ $redis.cpu | quote }}, memory: {{ $redis.memory }} }
            limits: { memory: {{ $redis.memory }} }
          {{- include "brazier.containerSecurity" $redis | nindent 10 }}
          volumeMounts:
            {{- if .Values.encryption.enabled }}
            - { name: tls, mountPath: /tls, readOnly: true }
            {{- end }}
            {{- if $redis.persistence.enabled }}
            - { name: data, mountPath: /data }
            {{- end }}
      volumes:
        {{- if .Values.encryption.enabled }}
        # The operator makes this Secret when it first starts.
        - { name: tls, secret: { secretName: {{ .Release.Name }}-redis-tls } }
        {{- end }}
        {{- if $redis.persistence.enabled }}
        - { name: data, persistentVolumeClaim: { claimName: {{ $redis.persistence.existingClaim | default $name | quote }} } }
        {{- end }}
{{- end }}
