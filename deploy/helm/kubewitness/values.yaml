image:
  # Build deploy/Dockerfile and push it to your registry.
  repository: kubewitness
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

tls:
  # A Secret with tls.crt and tls.key. Without one, the chart makes a certificate for its Services and `hostnames`.
  existingSecret: ""
  hostnames: []
  # Take events from client certificates signed by that Secret's ca.crt, as `kubewitness setup` makes them.
  clientCertificates: false
  # Plain HTTP, because an ingress or a mesh does TLS.
  behindProxy: false

credentials:
  # A Secret with ingest-token, read-token, admin-token and, for forward, redaction-key. Without one, the chart
  # makes random ones.
  existingSecret: ""
  # A Secret whose keys are cluster names, and whose values are tokens that may send for that cluster alone.
  clusterTokensSecret: ""

# The configuration file: identities, rules, kafka, alerts, retention. A change restarts the pods.
config: {}
# Further rule files, as name: content. They are reloaded without a restart.
ruleFiles: {}
# Secrets that `config` refers to. Each is mounted at /etc/kubewitness/secrets/NAME.
extraSecrets: []

# "[::]" in an IPv6 cluster.
listenAddress: 0.0.0.0

serve:
  # Each replica has its own database. More than one needs config.kafka, whose partitions they split.
  replicas: 1
  storage:
    size: 20Gi
    # Block storage: SQLite is not safe on a network file system.
    className: ""
  service:
    type: ClusterIP
    port: 443
    annotations: {}
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  extraArgs: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The stateless front that takes the webhook and produces to config.kafka.
forward:
  replicas: 0
  service:
    type: ClusterIP
    port: 443
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  extraArgs: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Empty runAsUser, runAsGroup and fsGroup (null) on OpenShift, which assigns them.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  # Otherwise every start would open the database and its key to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # Default: trust the TLS Secret's ca.crt, for the name of serve's Service.
  tlsConfig: {}
