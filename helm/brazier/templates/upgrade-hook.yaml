{{- /*
Helm deletes what a chart no longer has. This hook first marks the Redis of release 0.1.0 and its password as kept,
and the operator removes that Redis once no application uses it. Where Helm can see the cluster, the hook is left out
as soon as this release's Redis exists.
*/}}
{{- $previous := printf "%s-redis" .Release.Name }}
{{- $isUpgraded := lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-redis-server" .Release.Name) }}
{{- if not (or .Values.redis.external.existingSecret $isUpgraded) }}
{{- $name := printf "%s-upgrade" .Release.Name }}
{{- $hook := dict "helm.sh/hook" "pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $metadata := include "brazier.metadata" (dict "root" . "name" $name "annotations" $hook) }}
{{- $labels := include "brazier.labels" (list . "upgrade") | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ $metadata }}
rules:
  - { apiGroups: [apps], resources: [deployments], resourceNames: [{{ $previous }}], verbs: [patch] }
  - { apiGroups: [""], resources: [secrets], resourceNames: [{{ $previous }}], verbs: [patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }} }
---
apiVersion: batch/v1
kind: Job
metadata: {{ include "brazier.metadata" (dict "root" . "name" $name "annotations" (merge (dict "helm.sh/hook-weight" "1") $hook)) }}
spec:
  ttlSecondsAfterFinished: 600
  template:
    metadata: {{- include "brazier.podMetadata" (dict "root" . "values" .Values.operator "labels" $labels "annotations" dict) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "brazier.podSettings" (list . .Values.operator) | nindent 6 }}
      containers:
        - name: upgrade
          image: {{ include "brazier.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [keep-previous-redis, {{ $previous }}]
          env: {{ .Values.operator.env | default list | toJson }}
          resources: {{ toJson .Values.operator.resources }}
          {{- include "brazier.containerSecurity" .Values.operator | nindent 10 }}
{{- end }}
