{{- $name := printf "%s-operator" .Release.Name }}
{{- $external := .Values.redis.external }}
{{- $options := dict "name" $name "port" 8080 "namespaces" .Values.namespaces "logLevel" .Values.operator.logLevel }}
{{- $_ := set $options "checkNodes" .Values.admission.checkNodes }}
{{- $_ = set $options "image" (include "brazier.image" .) }}
{{- $_ = set $options "imagePullPolicy" .Values.image.pullPolicy }}
{{- $_ = set $options "redisIsolation" .Values.redis.isolation }}
{{- if $external.ca }}{{ $_ = set $options "redisCa" $external.ca }}{{ end }}
{{- if not $external.existingSecret }}{{ $_ = set $options "redisService" (printf "%s-redis" .Release.Name) }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "brazier.labels" (list . "operator") | nindent 4 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels: {{- include "brazier.labels" (list . "operator") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "brazier.labels" (list . "operator") | nindent 8 }}
      annotations: {{ toJson .Values.operator.podAnnotations }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "brazier.podSettings" (list . .Values.operator) | nindent 6 }}
      containers:
        - name: operator
          image: {{ include "brazier.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [operator]
          env:
            - name: BRAZIER_OPERATOR
              value: {{ toJson $options | quote }}
            - name: BRAZIER_HOST
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            {{- if $external.existingSecret }}
            - name: BRAZIER_REDIS_URL
              valueFrom: { secretKeyRef: { name: {{ $external.existingSecret | quote }}, key: url } }
            {{- else }}
            - name: BRAZIER_REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: {{ include "brazier.redisSecret" . | quote }}, key: password } }
            {{- end }}
          ports:
            - { name: metrics, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          resources: {{ toJson .Values.operator.resources }}
          {{- include "brazier.containerSecurity" . | nindent 10 }}
