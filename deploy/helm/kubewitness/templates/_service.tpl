{{/* Takes `root`, `command`, `name`, the `service` values (none for a headless one) and whether it is `scraped`. */}}
{{- define "kubewitness.service" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}
  labels:
    {{- include "kubewitness.labels" .root | nindent 4 }}
    scraped: {{ quote .scraped }}
  {{- with .service }}
  annotations: {{ toJson .annotations }}
  {{- end }}
spec:
  {{- with .service }}
  type: {{ .type }}
  {{- else }}
  clusterIP: None
  {{- end }}
  selector:
    {{- include "kubewitness.selector" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .command }}
  ports:
    - name: web
      port: {{ (.service).port | default 8080 }}
      targetPort: web
      appProtocol: {{ include "kubewitness.scheme" .root }}
{{- end -}}
