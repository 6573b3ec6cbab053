{{- if .Values.history.enabled }}
{{- $history := .Values.history }}
{{- $labels := include "brazier.labels" (list . "history") | fromYaml }}
{{- $metadata := include "brazier.metadata" (dict "root" . "name" (printf "%s-history" .Release.Name) "labels" $labels) }}
apiVersion: v1
kind: Service
metadata: {{ $metadata }}
spec:
  selector: {{ toJson $labels }}
  ports:
    - { name: http, port: 80, targetPort: ui }
---
apiVersion: apps/v1
kind: Deployment
metadata: {{ $metadata }}
spec:
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata: {{- include "brazier.podMetadata" (dict "root" . "values" $history "labels" $labels) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- with $history.serviceAccountName }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      {{- include "brazier.podSettings" (list . $history) | nindent 6 }}
      containers:
        - name: history
          image: {{ include "brazier.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - history
            - {{ include "brazier.eventLogFolder" . | quote }}
            {{- range $setting, $value := $history.sparkConf }}
            - {{ printf "--conf=%s=%v" $setting $value | quote }}
            {{- end }}
          env:
            - name: BRAZIER_HOST
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            {{- range $history.env }}
            - {{ toJson . }}
            {{- end }}
          envFrom: {{ toJson $history.envFrom }}
          ports:
            - { name: ui, containerPort: 18080 }
          readinessProbe:
            tcpSocket: { port: ui }
            periodSeconds: 2
          resources: {{ toJson $history.resources }}
          {{- include "brazier.containerSecurity" $history | nindent 10 }}
      {{- with $history.volume }}
          volumeMounts: [{ name: events, mountPath: {{ include "brazier.eventLogFolder" $ }}, readOnly: true }]
      volumes: [{{ merge (dict "name" "events") . | toJson }}]
      {{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{ $metadata }}
spec:
  podSelector:
    matchLabels: {{ toJson $labels }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.uiFrom }}
  ingress:
    - { ports: [{ port: ui }], from: {{ toJson . }} }
  {{- end }}
{{- end }}
{{- end }}
