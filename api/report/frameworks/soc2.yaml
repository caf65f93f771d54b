# The titles are short descriptions, not the criteria's text.
id: soc2
title: SOC 2
edition: 2017 Trust Services Criteria
controls:
  - {id: CC6.1, title: Logical access, support: partial, topics: [privileged-access, secret-reads, interactive-access]}
  - id: CC6.2
    title: Issuing and removing credentials
    support: partial
    topics: [account-changes, tokens-issued, certificates-approved]
    note: People's accounts are in the identity provider.
  - {id: CC6.3, title: Changes to roles and access, support: partial, topics: [rbac-changes]}
  - {id: CC7.1, title: Risky configuration changes, support: partial, topics: [webhook-changes]}
  - {id: CC7.2, title: Monitoring for anomalies, support: direct, topics: [refused], facts: [rules]}
  - {id: CC7.3, title: Evaluation of security events, support: partial, facts: [triage]}
  - {id: CC7.4, title: Incident response, support: none, note: The response is not in the audit log.}
  - {id: CC7.5, title: Recovery from incidents, support: none, note: The recovery is not in the audit log.}
  - id: CC8.1
    title: Changes to infrastructure
    support: partial
    topics: [manual-changes, automated-changes, borrowed-changes]
    note: The log shows changes, not their approval.
