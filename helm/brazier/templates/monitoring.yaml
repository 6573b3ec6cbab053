{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $.Release.Name }}-operator
  namespace: {{ $.Release.Namespace }}
  labels: {{ toJson .labels }}
spec:
  selector:
    matchLabels: {{- include "brazier.labels" (list $ "operator") | nindent 6 }}
  podMetricsEndpoints: [{ port: metrics }]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $.Release.Name }}-drivers
  namespace: {{ $.Release.Namespace }}
  labels: {{ toJson .labels }}
spec:
  namespaceSelector: {{ ternary (dict "any" true) (dict "matchNames" $.Values.namespaces) (empty $.Values.namespaces) | toJson }}
  selector:
    matchLabels: { brazier.dev/role: driver }
  podMetricsEndpoints: [{ port: ui }]
{{- end }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-dashboard
  namespace: {{ $.Release.Namespace }}
  labels: {{ toJson .labels }}
data:
  brazier.json: {{ $.Files.Get "dashboard.json" | quote }}
{{- end }}
{{- end }}
