{{- define "brazier.applicationPods" -}}
{ matchExpressions: [{ key: brazier.dev/role, operator: Exists }] }
{{- end }}
{{- define "brazier.fromOperator" -}}
- namespaceSelector:
    matchLabels: { kubernetes.io/metadata.name: {{ .Release.Namespace | quote }} }
  podSelector:
    matchLabels: {{- include "brazier.labels" (list . "operator") | nindent 6 }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- if not .Values.redis.external.existingSecret }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-redis
  namespace: {{ .Release.Namespace }}
spec:
  podSelector:
    matchLabels: {{- include "brazier.labels" (list . "redis") | nindent 6 }}
  ingress:
    - ports: [{ port: redis }]
      from:
        {{- include "brazier.fromOperator" . | nindent 8 }}
        - podSelector: {{ include "brazier.applicationPods" . }}
          namespaceSelector:
            {{- with .Values.namespaces }}
            matchExpressions: [{ key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }} }]
            {{- else }} {}
            {{- end }}
{{- end }}

{{- range .Values.namespaces | default .Values.networkPolicy.applicationNamespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $.Release.Name }}-applications
  namespace: {{ . | quote }}
spec:
  podSelector: {{ include "brazier.applicationPods" $ }}
  ingress:
    - from:
        - podSelector: {{ include "brazier.applicationPods" $ }}
    - ports: [{ port: driver }]
      from: {{- include "brazier.fromOperator" $ | nindent 8 }}
    {{- with $.Values.networkPolicy.uiFrom }}
    - ports: [{ port: ui }]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
