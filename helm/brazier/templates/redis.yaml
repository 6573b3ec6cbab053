{{- if not .Values.redis.external.existingSecret }}
{{- $name := printf "%s-redis" .Release.Name }}
{{- $memory := .Values.redis.memory }}
{{- $mebibytes := mul (regexFind "[0-9]+" $memory) (ternary 1024 1 (hasSuffix "Gi" $memory)) }}
{{- if not .Values.redis.existingSecret }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
data:
  password: {{ dig "data" "password" (randAlphaNum 32 | b64enc) $existing }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector: {{- include "brazier.labels" (list . "redis") | nindent 4 }}
  ports:
    - { name: redis, port: 6379 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "brazier.labels" (list . "redis") | nindent 4 }}
spec:
  # Two servers behind one Service would each have half the blocks.
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "brazier.labels" (list . "redis") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "brazier.labels" (list . "redis") | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "brazier.podSettings" (list . .Values.redis) | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.image | quote }}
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
          env:
            - name: REDISCLI_AUTH
              valueFrom: { secretKeyRef: { name: {{ include "brazier.redisSecret" . | quote }}, key: password } }
          ports:
            - { name: redis, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: redis }
            periodSeconds: 2
          resources:
            requests: { cpu: {{ .Values.redis.cpu | quote }}, memory: {{ $memory }} }
            limits: { memory: {{ $memory }} }
          {{- include "brazier.containerSecurity" . | nindent 10 }}
{{- end }}
