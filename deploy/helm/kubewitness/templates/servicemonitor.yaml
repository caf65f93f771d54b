{{- if .Values.serviceMonitor.enabled }}
{{- $name := include "kubewitness.name" . }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels:
    {{- merge (include "kubewitness.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "kubewitness.selector" . | nindent 6 }}
      scraped: "true"
  endpoints:
    - port: web
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval | quote }}
      scheme: {{ include "kubewitness.scheme" . }}
      {{- if .Values.serviceMonitor.tlsConfig }}
      tlsConfig: {{ toJson .Values.serviceMonitor.tlsConfig }}
      {{- else if not .Values.tls.behindProxy }}
      tlsConfig:
        serverName: {{ $name }}.{{ .Release.Namespace }}.svc
        ca:
          secret: {name: {{ include "kubewitness.tlsSecret" . | quote }}, key: ca.crt}
      {{- end }}
{{- end }}
