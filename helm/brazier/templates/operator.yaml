{{- $name := printf "%s-operator" .Release.Name }}
{{- $labels := include "brazier.labels" (list . "operator") | fromYaml }}
apiVersion: apps/v1
kind: Deployment
metadata: {{ include "brazier.metadata" (dict "root" . "name" $name "labels" $labels) }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata: {{- include "brazier.podMetadata" (dict "root" . "values" .Values.operator "labels" $labels) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "brazier.podSettings" (list . .Values.operator) | nindent 6 }}
      containers:
        - name: operator
          image: {{ include "brazier.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [operator]
          env:
            - name: BRAZIER_OPERATOR
              {{- /* Kubernetes would expand $(NAME) in the value. */}}
              value: {{ include "brazier.operatorOptions" . | fromYaml | toJson | replace "$" "$$" | quote }}
            - name: BRAZIER_HOST
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            {{- range .Values.operator.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: metrics, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          resources: {{ toJson .Values.operator.resources }}
          {{- include "brazier.containerSecurity" .Values.operator | nindent 10 }}
