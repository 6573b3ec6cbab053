{{- define "brazier.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* These labels select a component's pods. It takes the root and the component's name. */}}
{{- define "brazier.labels" -}}
app.kubernetes.io/name: brazier
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* This is an object's metadata. It takes `root` and `name`, and may take `namespace`, `labels` and `annotations`. */}}
{{- define "brazier.metadata" -}}
{{- $metadata := dict "name" .name }}
{{- $namespace := ternary .namespace .root.Release.Namespace (hasKey . "namespace") }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
{{- with merge dict (.labels | default dict) .root.Values.commonLabels }}{{ $_ := set $metadata "labels" . }}{{ end }}
{{- with merge dict (.annotations | default dict) .root.Values.commonAnnotations }}{{ $_ := set $metadata "annotations" . }}{{ end }}
{{- toJson $metadata }}
{{- end }}

{{/* This is a pod's metadata. It takes `root`, the component's `values` and `labels`, and may take `annotations`. */}}
{{- define "brazier.podMetadata" -}}
labels: {{ merge dict .labels (.values.podLabels | default dict) .root.Values.commonLabels | toJson }}
annotations: {{ merge dict (.values.podAnnotations | default dict) (.annotations | default dict) | toJson }}
{{- end }}

{{/* This lays the second map over the first, and a null removes a key. `merge` would not let false replace true. */}}
{{- define "brazier.overlay" -}}
{{- $result := deepCopy (first .) }}
{{- range $key, $value := (last .) }}
{{- if kindIs "invalid" $value }}{{ $_ := unset $result $key }}{{ else }}{{ $_ := set $result $key $value }}{{ end }}
{{- end }}
{{- toJson $result }}
{{- end }}

{{/* These are the fields that all the chart's pods have. It takes the root and a component's values. */}}
{{- define "brazier.podSettings" -}}
{{- $root := first . }}
{{- $values := last . }}
{{- $openShift := $root.Values.openShift }}
{{- if not (kindIs "bool" $openShift) }}{{ $openShift = $root.Capabilities.APIVersions.Has "security.openshift.io/v1" }}{{ end }}
{{- $security := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- if not $openShift }}{{ $security = merge $security (dict "runAsUser" 1000 "fsGroup" 1000) }}{{ end -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson $root.Values.image.pullSecrets }}
{{- with $values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
nodeSelector: {{ $values.nodeSelector | default dict | toJson }}
tolerations: {{ $values.tolerations | default list | toJson }}
affinity: {{ $values.affinity | default dict | toJson }}
securityContext: {{ include "brazier.overlay" (list $security $values.podSecurityContext) }}
{{- end }}

{{/* This takes a component's values. */}}
{{- define "brazier.containerSecurity" -}}
{{- $restricted := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) -}}
securityContext: {{ include "brazier.overlay" (list $restricted .securityContext) }}
{{- end }}

{{- define "brazier.redisSecret" -}}
{{ .Values.redis.external.existingSecret | default .Values.redis.existingSecret | default (printf "%s-redis" .Release.Name) }}
{{- end }}

{{- define "brazier.eventLogFolder" -}}
{{ .Values.history.url | default "/var/brazier/events" }}
{{- end }}

{{/* This selects the operator's pods, as the `from` of a NetworkPolicy. */}}
{{- define "brazier.fromOperator" -}}
- namespaceSelector:
    matchLabels: { kubernetes.io/metadata.name: {{ .Release.Namespace | quote }} }
  podSelector:
    matchLabels: {{- include "brazier.labels" (list . "operator") | nindent 6 }}
{{- end }}
