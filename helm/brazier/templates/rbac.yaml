{{- $name := printf "%s-operator" .Release.Name }}
{{- $unique := printf "%s-%s" .Release.Namespace $name }}

{{/* This is a role and its binding to the operator. With no namespace, they are cluster-wide. */}}
{{- define "brazier.grant" }}
{{- $metadata := include "brazier.metadata" (dict "root" .root "name" .name "namespace" .namespace) }}
{{- $kind := ternary "Role" "ClusterRole" (not (empty .namespace)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ $metadata }}
rules: {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .root.Release.Name }}-operator, namespace: {{ .root.Release.Namespace | quote }} }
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
{{- if .Values.networkPolicy.enabled }}
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [create]
{{- end }}
{{- if or .Values.ui.service.enabled .Values.ui.ingress.enabled }}
- apiGroups: [""]
  resources: [services]
  verbs: [create, delete]
{{- end }}
{{- if .Values.ui.ingress.enabled }}
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [create, delete]
{{- end }}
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
  resourceNames: [{{ .Release.Name }}-operator-key, {{ .Release.Name }}-redis-tls, {{ include "brazier.redisSecret" . | quote }}]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments]
  resourceNames: [{{ .Release.Name }}-redis]
  verbs: [get, delete]
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ include "brazier.metadata" (dict "root" . "name" $name) }}
{{- $own := dict "name" $name "namespace" .Release.Namespace "rules" (include "brazier.ownRules" .) }}
{{- include "brazier.grant" (set $own "root" .) }}

{{- $applications := dict "name" $unique "root" . "rules" (include "brazier.applicationRules" .) }}
{{- range .Values.namespaces }}
{{- include "brazier.grant" (set $applications "namespace" .) }}
{{- else }}
{{- include "brazier.grant" $applications }}
{{- end }}

{{- if .Values.admission.checkNodes }}
{{- $nodes := dict "name" (printf "%s-nodes" $unique) "root" . "rules" (include "brazier.nodeRules" .) }}
{{- include "brazier.grant" $nodes }}
{{- end }}
