{{- $name := include "kubewitness.name" . }}
{{- $replicas := int .Values.serve.replicas }}
{{- $args := list
      "--db=/data/kubewitness.db"
      "--read-token-file=/etc/kubewitness/credentials/read-token"
      "--admin-token-file=/etc/kubewitness/credentials/admin-token"
      "--rules=/etc/kubewitness/rules" }}
{{- if gt $replicas 1 }}
{{- $_ := required "serve.replicas above 1 needs config.kafka: replicas split a topic" (.Values.config.kafka).topic }}
{{- $args = append $args (printf "--kafka-shard=$(POD_INDEX)/%d" $replicas) }}
{{- end }}
{{- $credentials := list "ingest-token" "read-token" "admin-token" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
spec:
  replicas: {{ $replicas }}
  serviceName: {{ $name }}-pods
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "kubewitness.selector" . | nindent 6 }}
      app.kubernetes.io/component: serve
  template:
    {{- include "kubewitness.pod" (dict "root" . "command" "serve" "args" $args "credentials" $credentials) | nindent 4 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.serve.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.serve.storage.size }}}
---
{{ include "kubewitness.service" (dict "root" . "command" "serve" "name" (print $name "-pods") "scraped" true) }}
{{- /* Replicas hold different events, so no Service spreads requests over them. */}}
{{- if le $replicas 1 }}
---
{{ include "kubewitness.service" (dict "root" . "command" "serve" "name" $name "service" .Values.serve.service "scraped" false) }}
{{- end }}
