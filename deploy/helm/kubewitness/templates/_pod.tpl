{{/* The pod template of both commands. Takes `root`, `command`, its own `args`, and the `credentials` it may see. */}}
{{- define "kubewitness.pod" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .command -}}
{{- $scheme := include "kubewitness.scheme" .root | upper -}}
metadata:
  labels:
    {{- include "kubewitness.labels" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .command }}
  annotations:
    {{- merge (dict "checksum/config" (toYaml $values.config | sha256sum)) $own.podAnnotations | toYaml | nindent 4 }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  terminationGracePeriodSeconds: 60
  securityContext: {{ toJson $values.podSecurityContext }}
  nodeSelector: {{ toJson $own.nodeSelector }}
  tolerations: {{ toJson $own.tolerations }}
  affinity: {{ toJson $own.affinity }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  containers:
    - name: {{ .command }}
      image: "{{ $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        - {{ .command }}
        - --config=/etc/kubewitness/config/config.yaml
        - --listen={{ $values.listenAddress }}:8080
        - --log-format=json
        - --ingest-token-file=/etc/kubewitness/credentials/ingest-token
        {{- if $values.tls.behindProxy }}
        - --behind-proxy
        {{- else }}
        - --tls-cert-file=/etc/kubewitness/tls/tls.crt
        - --tls-key-file=/etc/kubewitness/tls/tls.key
        {{- end }}
        {{- if $values.tls.clientCertificates }}
        - --client-ca-file=/etc/kubewitness/tls/ca.crt
        {{- end }}
        {{- if $values.credentials.clusterTokensSecret }}
        - --cluster-tokens-dir=/etc/kubewitness/cluster-tokens
        {{- end }}
        {{- range concat .args $own.extraArgs }}
        - {{ quote . }}
        {{- end }}
      {{- if eq .command "serve" }}
      env:
        - name: POD_INDEX
          valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
      {{- end }}
      ports:
        - {name: web, containerPort: 8080}
      startupProbe:
        httpGet: {path: /livez, port: web, scheme: {{ $scheme }}}
        periodSeconds: 2
        failureThreshold: 300
      livenessProbe:
        httpGet: {path: /livez, port: web, scheme: {{ $scheme }}}
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: web, scheme: {{ $scheme }}}
        periodSeconds: 5
        timeoutSeconds: 5
      resources: {{ toJson $own.resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: config, mountPath: /etc/kubewitness/config, readOnly: true}
        - {name: credentials, mountPath: /etc/kubewitness/credentials, readOnly: true}
        {{- if eq .command "serve" }}
        - {name: data, mountPath: /data}
        - {name: rules, mountPath: /etc/kubewitness/rules, readOnly: true}
        {{- end }}
        {{- if not $values.tls.behindProxy }}
        - {name: tls, mountPath: /etc/kubewitness/tls, readOnly: true}
        {{- end }}
        {{- if $values.credentials.clusterTokensSecret }}
        - {name: cluster-tokens, mountPath: /etc/kubewitness/cluster-tokens, readOnly: true}
        {{- end }}
        {{- range $index, $name := $values.extraSecrets }}
        - {name: secret-{{ $index }}, mountPath: /etc/kubewitness/secrets/{{ $name }}, readOnly: true}
        {{- end }}
  volumes:
    - name: config
      configMap: {name: {{ include "kubewitness.name" .root }}-config}
    - name: credentials
      secret:
        secretName: {{ include "kubewitness.credentialsSecret" .root | quote }}
        items:
          {{- range .credentials }}
          - {key: {{ . }}, path: {{ . }}}
          {{- end }}
    {{- if eq .command "serve" }}
    - name: rules
      configMap: {name: {{ include "kubewitness.name" .root }}-rules}
    {{- end }}
    {{- if not $values.tls.behindProxy }}
    - name: tls
      secret: {secretName: {{ include "kubewitness.tlsSecret" .root | quote }}}
    {{- end }}
    {{- with $values.credentials.clusterTokensSecret }}
    - name: cluster-tokens
      secret: {secretName: {{ quote . }}}
    {{- end }}
    {{- range $index, $name := $values.extraSecrets }}
    - name: secret-{{ $index }}
      secret: {secretName: {{ quote $name }}}
    {{- end }}
{{- end -}}
