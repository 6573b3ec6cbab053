{{- if not .Values.encryption }}
{{- fail "The values lack this release's defaults. Upgrade with --reset-then-reuse-values, not --reuse-values." }}
{{- end }}
{{- if and .Values.history.enabled (eq (empty .Values.history.url) (empty .Values.history.volume)) }}
{{- fail "Give exactly one of history.url and history.volume." }}
{{- end }}
{{- if not (or .Values.encryption.enabled .Values.encryption.allowOldImages) }}
{{- fail "encryption.allowOldImages can be false only while encryption.enabled is true." }}
{{- end }}
