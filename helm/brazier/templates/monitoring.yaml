{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ include "brazier.metadata" (dict "root" $ "name" (printf "%s-operator" $.Release.Name) "labels" .labels) }}
spec:
  selector:
    matchLabels: {{- include "brazier.labels" (list $ "operator") | nindent 6 }}
  podMetricsEndpoints: [{ port: metrics }]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ include "brazier.metadata" (dict "root" $ "name" (printf "%s-drivers" $.Release.Name) "labels" .labels) }}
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
metadata: {{ include "brazier.metadata" (dict "root" $ "name" (printf "%s-dashboard" $.Release.Name) "labels" .labels) }}
data:
  brazier.json: {{ $.Files.Get "dashboard.json" | quote }}
{{- end }}
{{- end }}
