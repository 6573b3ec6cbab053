{{/* These are the operator's options, which operator/options.ts reads. */}}
{{- define "brazier.operatorOptions" -}}
{{- $defaults := .Values.applicationDefaults }}
{{- $sparkConf := dict }}
{{- if .Values.history.enabled }}
{{- $sparkConf = dict "spark.eventLog.enabled" "true" "spark.eventLog.dir" (include "brazier.eventLogFolder" .) }}
{{- end -}}
name: {{ .Release.Name }}-operator
port: 8080
logLevel: {{ .Values.operator.logLevel }}
namespaces: {{ toJson .Values.namespaces }}
checkNodes: {{ .Values.admission.checkNodes }}
pods:
  image: {{ include "brazier.image" . | quote }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  encryption: {{ ternary (ternary "preferred" "required" .Values.encryption.allowOldImages) "off" .Values.encryption.enabled | quote }}
  redisShare: {{ .Values.redis.applicationShare }}
  hasUiPath: {{ .Values.ui.ingress.enabled }}
  sparkConf: {{ include "brazier.overlay" (list $sparkConf $defaults.sparkConf) }}
  driver:
    {{- if and .Values.history.enabled .Values.history.volume }}
    - spec:
        volumes: [{{ merge (dict "name" "brazier-events") .Values.history.volume | toJson }}]
        containers:
          - name: driver
            volumeMounts: [{ name: brazier-events, mountPath: {{ include "brazier.eventLogFolder" . }} }]
    {{- end }}
    - {{ toJson $defaults.template }}
    - {{ toJson $defaults.driver.template }}
  executor:
    - {{ toJson $defaults.template }}
    - {{ toJson $defaults.executor.template }}
redis:
  isolation: {{ .Values.redis.isolation }}
  secret: {{ include "brazier.redisSecret" . | quote }}
  {{- if .Values.redis.external.existingSecret }}
  {{- with .Values.redis.external.ca }}
  ca: {{ toJson . }}
  {{- end }}
  {{- else }}
  own:
    host: {{ .Release.Name }}-redis.{{ .Release.Namespace }}.svc
    makesPassword: {{ empty .Values.redis.existingSecret }}
    previousDeployment: {{ .Release.Name }}-redis
    {{- if .Values.encryption.enabled }}
    certificateSecret: {{ .Release.Name }}-redis-tls
    {{- end }}
  {{- end }}
network:
  {{- if .Values.networkPolicy.enabled }}
  policy:
    operatorFrom: {{- include "brazier.fromOperator" . | nindent 6 }}
    uiFrom: {{ toJson .Values.networkPolicy.uiFrom }}
  {{- end }}
  {{- if or .Values.ui.service.enabled .Values.ui.ingress.enabled }}
  service: {{ omit .Values.ui.service "enabled" | toJson }}
  {{- end }}
  {{- if .Values.ui.ingress.enabled }}
  ingress: {{ omit .Values.ui.ingress "enabled" | toJson }}
  {{- end }}
{{- if .Values.history.enabled }}
historyServer:
  namespace: {{ .Release.Namespace | quote }}
  labelSelector: app.kubernetes.io/instance={{ .Release.Name }},app.kubernetes.io/component=history
{{- end }}
{{- end }}
