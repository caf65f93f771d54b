{{- $tls := .Values.tls }}
{{- if and $tls.behindProxy (or $tls.existingSecret $tls.clientCertificates) }}
{{- fail "tls.behindProxy turns TLS off: leave out tls.existingSecret and tls.clientCertificates" }}
{{- else if and $tls.clientCertificates (not $tls.existingSecret) }}
{{- fail "tls.clientCertificates needs tls.existingSecret, with the clients' authority as ca.crt" }}
{{- else if not (or $tls.behindProxy $tls.existingSecret) }}
{{- $secret := include "kubewitness.tlsSecret" . }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secret).data }}
{{- if not $data }}
  {{- $name := include "kubewitness.name" . }}
  {{- $domain := print "." .Release.Namespace ".svc" }}
  {{- $names := list "localhost" (print $name $domain) (print $name "-forward" $domain) (print "*." $name "-pods" $domain) }}
  {{- $addresses := list "127.0.0.1" }}
  {{- range $tls.hostnames }}
    {{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
  {{- end }}
  {{- $authority := genCA "kubewitness authority" 825 }}
  {{- $server := genSignedCert $name $addresses $names 825 $authority }}
  {{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $server.Cert) "tls.key" (b64enc $server.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $secret }}
  labels:
    {{- include "kubewitness.labels" . | nindent 4 }}
  annotations:
    # Apiservers keep trusting this authority.
    helm.sh/resource-policy: keep
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
