{{- $enabled := .Values.rbac.aggregateRoles }}
{{- if not (kindIs "bool" $enabled) }}{{ $enabled = or (empty .Values.namespaces) .Values.admission.checkNodes }}{{ end }}
{{- if $enabled }}
{{- $prefix := printf "%s-%s" .Release.Namespace .Release.Name }}
{{- $editors := dict "rbac.authorization.k8s.io/aggregate-to-admin" "true" "rbac.authorization.k8s.io/aggregate-to-edit" "true" }}
{{- $viewers := merge (dict "rbac.authorization.k8s.io/aggregate-to-view" "true") $editors }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ include "brazier.metadata" (dict "root" . "name" (printf "%s-view" $prefix) "namespace" "" "labels" $viewers) }}
rules:
  - apiGroups: [brazier.dev]
    resources: [brazierapplications, scheduledbrazierapplications]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ include "brazier.metadata" (dict "root" . "name" (printf "%s-edit" $prefix) "namespace" "" "labels" $editors) }}
rules:
  - apiGroups: [brazier.dev]
    resources: [brazierapplications, scheduledbrazierapplications]
    verbs: [create, update, patch, delete, deletecollection]
{{- end }}
