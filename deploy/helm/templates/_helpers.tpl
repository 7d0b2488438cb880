{{/* The release's name, with "-hookline" unless it says so itself. */}}
{{- define "hookline.name" -}}
{{ contains "hookline" .Release.Name | ternary .Release.Name (printf "%s-hookline" .Release.Name) }}
{{- end }}

{{- define "hookline.labels" -}}
app.kubernetes.io/name: hookline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}
