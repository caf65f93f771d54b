# Who is who. The `identities` section of the configuration adds to each list; see docs/classification.md.
# `*` stands for any run of characters. In the lists of users, `group:NAME` matches every member of a group.

# People, although their names look like a component's.
people:
  - system:admin
  - system:anonymous
  - system:unsecured
  - kube:admin

# Pipelines that have an identity of their own.
automation:
  - "*.gserviceaccount.com"

# Access proxies that are not service accounts. Whoever they impersonate is the actor.
proxies:
  - teleport
  - system:kube-oidc-proxy
  - tailscale-auth-proxy

# A provider's own machinery. It is a controller even when it runs kubectl.
providers:
  - eks:*
  - "*:assumed-role/AWSServiceRoleForAmazonEKS*"
  - aksService
  - hcpService
  - aksProblemDetector
  - readinessChecker
  - "*@container-engine-robot.iam.gserviceaccount.com"
  - "*@gcp-sa-gkehub.iam.gserviceaccount.com"
  - system:addon-manager
  - system:clustermetrics
  - system:gke-*

# Control plane components and nodes. An interactive client on one of their credentials is a person.
components:
  - system:*
  - group:system:nodes
  - nodeclient
  - kubelet
  - kubelet-bootstrap
  - kube-apiserver-kubelet-client
  - k3s-cloud-controller-manager
  - rke2-cloud-controller-manager
  - cluster-autoscaler

# The service accounts of Kubernetes' own controllers, without "system:serviceaccount:kube-system:". With the providers
# and components they are the control plane, whose routine work most rules leave out.
builtInControllers:
  [attachdetach-controller, bootstrap-signer, certificate-controller, cloud-controller-manager, cloud-provider,
   clusterrole-aggregation-controller, cronjob-controller, daemon-set-controller, deployment-controller,
   disruption-controller, endpoint*-controller, ephemeral-volume-controller, expand-controller,
   generic-garbage-collector, horizontal-pod-autoscaler, job-controller, legacy-service-account-token-cleaner,
   namespace-controller, node-controller, persistent-volume-binder, pod-garbage-collector, "*-protection-controller",
   replicaset-controller, replication-controller, resource-claim-controller, resourcequota-controller,
   root-ca-cert-publisher, route-controller, selinux-warning-controller, service-account-controller,
   service-cidrs-controller, service-controller, statefulset-controller, token-cleaner, ttl-after-finished-controller,
   ttl-controller, validatingadmissionpolicy-status-controller]

# Credentials that several people usually hold.
shared:
  - kubernetes-admin
  - kubernetes-super-admin
  - system:admin
  - system:anonymous
  - kube:admin
  - kube-admin
  - admin
  - masterclient
  - clusterAdmin
  - clusterUser
  - minikube-user

# Service accounts whose tokens people mint for pipelines, and credential ids ("JTI=...") of such tokens.
automationTokens: []

# The lists below match the user agent up to its first slash, in lower case.

# Only a person uses these.
desktopClients: [k9s, lens, openlens, freelens, headlamp, mozilla, postmanruntime, insomnia]

# A person at a shell, or a pipeline.
shellClients: [kubectl, kubectl.exe, kubectl-*, kubectl1.*, oc, oc.exe, helm, helm.exe, curl, wget, httpie]

# Pipelines and deployment tools.
pipelineClients:
  [hashicorp, terraform*, opentofu, pulumi*, ansible*, helmfile, skaffold, kapp, tilt, werf, flux, istioctl, linkerd,
   kubeadm, kops, eksctl*, clusterctl*]

# Lifecycle tools that run on a person's credentials, by user agent and by field manager.
lifecycleClients: [clusterctl*, eksctl-anywhere*]
lifecycleManagers: [eks-a-cli, clusterctl]

# Field managers taken for a controller or GitOps tool where the write that set a field is not in the log.
controllerManagers:
  ["*-controller", "*-controller-manager", "*-operator", manager, argocd*, capi-*, fleetagent, kubelet, kube-scheduler]
