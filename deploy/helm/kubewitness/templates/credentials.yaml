{{- if not .Values.credentials.existingSecret }}
{{- $name := include "kubewitness.credentialsSecret" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
  annotations:
    # The volume outlives the release, and apiservers keep sending their token.
    helm.sh/resource-policy: keep
data:
  {{- range list "ingest-token" "read-token" "admin-token" "redaction-key" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 48 | b64enc) | quote }}
  {{- end }}
{{- end }}
