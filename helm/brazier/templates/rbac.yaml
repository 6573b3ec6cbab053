{{- $name := printf "%s-operator" .Release.Name }}
{{- $unique := printf "%s-%s" .Release.Namespace $name }}

{{/* A role and its binding. With no namespace they are the cluster's. */}}
{{- define "brazier.grant" }}
{{- $kind := ternary "Role" "ClusterRole" (not (empty .namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ pick . "name" "namespace" | toJson }}
rules: {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ pick . "name" "namespace" | toJson }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .release.Name }}-operator, namespace: {{ .release.Namespace | quote }} }
{{- end }}

{{- define "brazier.applicationRules" -}}
- apiGroups: [brazier.dev]
  resources: [brazierapplications]
  verbs: [list, watch, create, delete]
- apiGroups: [brazier.dev]
  resources: [scheduledbrazierapplications]
  verbs: [list, watch]
- apiGroups: [brazier.dev]
  resources: [brazierapplications/status, scheduledbrazierapplications/status]
  verbs: [update]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [secrets, events]
  verbs: [create]
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list, watch]
{{- end }}

{{- define "brazier.nodeRules" -}}
- apiGroups: [""]
  resources: [nodes, pods]
  verbs: [list, watch]
{{- end }}

{{- define "brazier.ownRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [{{ .Release.Name }}-operator-key]
  verbs: [get]
- apiGroups: [""]
  resources: [services]
  resourceNames: [{{ .Release.Name }}-redis]
  verbs: [get]
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
{{- $own := dict "name" $name "namespace" .Release.Namespace "rules" (include "brazier.ownRules" .) }}
{{- include "brazier.grant" (set $own "release" .Release) }}

{{- $applications := dict "name" $unique "release" .Release "rules" (include "brazier.applicationRules" .) }}
{{- range .Values.namespaces }}
{{- include "brazier.grant" (merge (dict "namespace" .) $applications) }}
{{- else }}
{{- include "brazier.grant" $applications }}
{{- end }}

{{- if .Values.admission.checkNodes }}
{{- $nodes := dict "name" (printf "%s-nodes" $unique) "release" .Release "rules" (include "brazier.nodeRules" .) }}
{{- include "brazier.grant" $nodes }}
{{- end }}
