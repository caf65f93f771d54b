{{- if .Values.forward.replicas }}
{{- $_ := required "forward.replicas needs config.kafka, with brokers and topic" (.Values.config.kafka).topic }}
{{- $name := print (include "kubewitness.name" .) "-forward" }}
{{- $args := list "--key-file=/etc/kubewitness/credentials/redaction-key" }}
{{- $credentials := list "ingest-token" "redaction-key" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.forward.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "kubewitness.selector" . | nindent 6 }}
      app.kubernetes.io/component: forward
  template:
    {{- include "kubewitness.pod" (dict "root" . "command" "forward" "args" $args "credentials" $credentials) | nindent 4 }}
---
{{ include "kubewitness.service" (dict "root" . "command" "forward" "name" $name "service" .Values.forward.service "scraped" true) }}
{{- end }}
