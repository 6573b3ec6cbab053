{{- /* The operator gives each application a policy of its own, in whichever namespace it runs. */}}
{{- if and .Values.networkPolicy.enabled (not .Values.redis.external.existingSecret) }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ include "brazier.metadata" (dict "root" . "name" (printf "%s-redis" .Release.Name)) }}
spec:
  podSelector:
    matchLabels: {{- include "brazier.labels" (list . "redis") | nindent 6 }}
  ingress:
    - ports: [{ port: redis }, { port: server }]
      from:
        {{- include "brazier.fromOperator" . | nindent 8 }}
        - podSelector: { matchExpressions: [{ key: brazier.dev/role, operator: Exists }] }
          namespaceSelector:
            {{- with .Values.namespaces }}
            matchExpressions: [{ key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }} }]
            {{- else }} {}
            {{- end }}
{{- end }}
