# The titles are neutral subjects, not the benchmark's text, so that "observed" never reads as a pass.
# Its numbering moves between editions.
id: cis
title: CIS Kubernetes Benchmark
edition: v1.12
controls:
  - {id: 1.2.16-1.2.19, title: The apiserver's audit log flags, support: none, note: Flags are not in the audit log.}
  - {id: 3.1.1, title: People's use of client certificates, support: partial, topics: [people-with-certificates]}
  - {id: 3.1.2, title: People's use of service account tokens, support: partial, topics: [people-with-account-tokens]}
  - {id: 3.1.3, title: People's use of bootstrap tokens, support: partial, topics: [people-with-bootstrap-tokens]}
  - {id: 3.2.1, title: Audit logging, support: direct, facts: [events]}
  - {id: 3.2.2, title: What the audit policy logs, support: partial, facts: [coverage]}
  - {id: 5.1.1, title: Use of the cluster-admin role, support: partial, topics: [privileged-access]}
  - {id: 5.1.2, title: Access to Secrets, support: partial, topics: [secret-reads]}
  - {id: 5.1.3, title: Wildcards in roles, support: partial}
  - {id: 5.1.4, title: Access to create pods, support: partial, topics: [pods-created]}
  - {id: 5.1.5, title: Use of default service accounts, support: direct, topics: [default-account]}
  - {id: 5.1.6, title: Mounting of service account tokens, support: partial}
  - {id: 5.1.7, title: Use of system:masters, support: direct, topics: [system-masters]}
  - {id: 5.1.8, title: "Bind, impersonate and escalate", support: partial, topics: [impersonation]}
  - {id: 5.1.9, title: Access to create persistent volumes, support: partial, topics: [volumes-created]}
  - {id: 5.1.10, title: Access to the node proxy, support: partial, topics: [node-proxy]}
  - {id: 5.1.11, title: Access to approve certificates, support: partial, topics: [certificates-approved]}
  - {id: 5.1.12, title: Access to webhook configurations, support: partial, topics: [webhook-changes]}
  - {id: 5.1.13, title: Access to create tokens, support: partial, topics: [tokens-issued]}
  - {id: 5.2.1, title: Weakening of pod policy, support: partial, note: The log does not show that a policy is in force.}
  - {id: 5.2.2, title: Privileged containers, support: partial}
  - {id: 5.2.3, title: Sharing the host's process IDs, support: partial, field: hostPID}
  - {id: 5.2.4, title: Sharing the host's IPC, support: partial, field: hostIPC}
  - {id: 5.2.5, title: Sharing the host's network, support: partial, field: hostNetwork}
  - {id: 5.2.6, title: Containers that may escalate privileges, support: partial}
  - {id: 5.2.7, title: Root containers, support: partial}
  - {id: 5.2.8, title: The NET_RAW capability, support: partial}
  - {id: 5.2.9, title: Added capabilities, support: partial, note: Only the dangerous ones are looked for.}
  - {id: 5.2.10, title: Windows HostProcess containers, support: partial}
  - {id: 5.2.11, title: HostPath volumes, support: partial, note: Only sensitive paths are looked for.}
  - {id: 5.2.12, title: Host ports, support: partial}
