# The kinds of request that reports count. docs/reports.md explains the keys; `match` is that of a rule.

- id: manual-changes
  title: Manual changes
  description: Writes by a person that changed a stored object, under their own identity or a borrowed one.
  headline: true
  match: {resources: ["*/*"], operations: [create, update, delete], origins: [manual], outcomes: [applied]}

- id: privileged-access
  title: Privileged access
  description: >-
    Requests by a person, reads included, that were made in the group system:masters or allowed by the role
    cluster-admin, and were not refused.
  headline: true
  match: {resources: ["*/*"], verbs: ["*"], origins: [manual], outcomes: [applied, no-op, dry-run, failed]}
  callers: ["group:system:masters", "role:ClusterRole/cluster-admin"]

- id: rbac-changes
  title: RBAC changes
  description: Roles and bindings that were created, changed or deleted by anyone but the control plane itself.
  headline: true
  match:
    resources: ["*.rbac.authorization.k8s.io"]
    operations: [create, update, delete]
    outcomes: [applied]
    controlPlane: false

- id: secret-reads
  title: Secret reads by people
  description: Successful requests by a person to get, list or watch Secrets.
  headline: true
  match: {resources: [secrets], verbs: [get, list, watch], origins: [manual]}
  limitedBy: no-secret-reads

- id: refused
  title: Refused attempts
  description: Requests by anyone that authentication, authorization or admission refused.
  headline: true
  match: {resources: ["*/*"], verbs: ["*"], outcomes: [denied]}

- id: automated-changes
  title: Automated changes
  description: Writes by a pipeline or lifecycle tool that changed a stored object. Controllers' writes are not counted.
  match: {resources: ["*/*"], operations: [create, update, delete], origins: [automation], outcomes: [applied]}

- id: borrowed-changes
  title: Changes under a borrowed identity
  description: Manual changes that a person made as a service account, node or component.
  match: {resources: ["*/*"], operations: [create, update, delete], origins: [manual], outcomes: [applied]}
  callers: ["borrowed:true"]

- id: interactive-access
  title: Interactive access
  description: Commands, attachments and port forwards to pods by a person or a pipeline, whether or not they connected.
  match:
    resources: [pods/exec, pods/attach, pods/portforward]
    verbs: ["*"]
    origins: [manual, automation]
    outcomes: [applied, failed]

- id: created-and-deleted
  title: Objects created and deleted
  description: Creations and deletions by a person or a pipeline.
  match: {resources: ["*/*"], operations: [create, delete], origins: [manual, automation], outcomes: [applied]}

- id: account-changes
  title: Service account changes
  description: Service accounts that were created, changed or deleted by anyone but the control plane itself.
  match: {resources: [serviceaccounts], operations: [create, update, delete], outcomes: [applied], controlPlane: false}

- id: tokens-issued
  title: Tokens issued
  description: Service account tokens requested by anyone but nodes and the control plane.
  match: {resources: [serviceaccounts/token], verbs: [create], controlPlane: false}

- id: certificates-approved
  title: Certificate approvals
  description: Certificate signing requests that were approved or denied by anyone but the control plane itself.
  match:
    resources: [certificatesigningrequests.certificates.k8s.io/approval]
    verbs: [update, patch]
    controlPlane: false

- id: system-masters
  title: Use of system:masters
  description: Requests made in the group system:masters by anyone but the control plane itself.
  match: {resources: ["*/*"], verbs: ["*"], outcomes: [applied, no-op, dry-run, failed], controlPlane: false}
  callers: ["group:system:masters"]

- id: impersonation
  title: Impersonation by people
  description: Requests in which a person impersonated another user.
  match: {resources: ["*/*"], verbs: ["*"], origins: [manual], outcomes: [applied, no-op, dry-run, failed, denied]}
  callers: ["via:impersonation"]

- id: default-account
  title: Use of default service accounts
  description: Requests made as the service account "default" of any namespace.
  match: {resources: ["*/*"], verbs: ["*"], outcomes: [applied, no-op, dry-run, failed, denied]}
  callers: ["user:system:serviceaccount:*:default"]

- id: people-with-certificates
  title: People using client certificates
  description: Requests by a person who authenticated with a client certificate. Only newer apiservers log the credential.
  match: {resources: ["*/*"], verbs: ["*"], origins: [manual], outcomes: [applied, no-op, dry-run, failed, denied]}
  callers: ["credential:X509SHA256=*"]
  limitedBy: no-credential-ids

- id: people-with-account-tokens
  title: People using service account tokens
  description: Requests by a person who authenticated with a service account's token.
  match: {resources: ["*/*"], verbs: ["*"], origins: [manual], outcomes: [applied, no-op, dry-run, failed, denied]}
  callers: ["authenticated:system:serviceaccount:*"]

- id: people-with-bootstrap-tokens
  title: People using bootstrap tokens
  description: Requests by a person who authenticated with a bootstrap token.
  match: {resources: ["*/*"], verbs: ["*"], origins: [manual], outcomes: [applied, no-op, dry-run, failed, denied]}
  callers: ["authenticated:system:bootstrap:*"]

- id: pods-created
  title: Pods created directly
  description: Pods that a person or a pipeline created without a workload controller.
  match: {resources: [pods], operations: [create], origins: [manual, automation], outcomes: [applied]}

- id: volumes-created
  title: Persistent volumes created
  description: PersistentVolumes that a person or a pipeline created.
  match: {resources: [persistentvolumes], operations: [create], origins: [manual, automation], outcomes: [applied]}

- id: node-proxy
  title: Use of the node proxy
  description: Requests that reached a kubelet through the apiserver.
  match: {resources: [nodes/proxy], verbs: ["*"], outcomes: [applied, failed], controlPlane: false}

- id: webhook-changes
  title: Admission webhook changes
  description: Webhook configurations that were created, changed or deleted by anyone but the control plane itself.
  match:
    resources:
      - validatingwebhookconfigurations.admissionregistration.k8s.io
      - mutatingwebhookconfigurations.admissionregistration.k8s.io
    operations: [create, update, delete]
    outcomes: [applied]
    controlPlane: false
