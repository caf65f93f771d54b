{{/* Short enough that a pod's revision label, which adds a hash, fits in 63 characters. */}}
{{- define "kubewitness.name" -}}
{{- ternary .Release.Name (print .Release.Name "-kubewitness") (contains "kubewitness" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "kubewitness.selector" -}}
app.kubernetes.io/name: kubewitness
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "kubewitness.labels" -}}
{{ include "kubewitness.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "kubewitness.tlsSecret" -}}
{{- .Values.tls.existingSecret | default (print (include "kubewitness.name" .) "-tls") -}}
{{- end -}}

{{- define "kubewitness.credentialsSecret" -}}
{{- .Values.credentials.existingSecret | default (print (include "kubewitness.name" .) "-credentials") -}}
{{- end -}}

{{- define "kubewitness.scheme" -}}
{{- ternary "http" "https" .Values.tls.behindProxy -}}
{{- end -}}
