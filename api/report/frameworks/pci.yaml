# The titles are short descriptions, not the standard's text.
id: pci
title: PCI DSS
edition: v4.0
controls:
  - id: 6.5.1
    title: Changes to production
    support: partial
    topics: [manual-changes, automated-changes]
    note: The log shows changes, not their approval.
  - {id: 8.6.1, title: Interactive use of system accounts, support: partial, topics: [borrowed-changes]}
  - {id: "10.1", title: Logging policies and roles, support: none, note: A written policy is not in the audit log.}
  - {id: 10.2.1, title: Audit logging, support: partial, facts: [events, coverage], note: For the Kubernetes API only.}
  - {id: 10.2.1.1, title: Access to cardholder data, support: none, note: It does not pass through the Kubernetes API.}
  - {id: 10.2.1.2, title: Actions by administrators, support: direct, topics: [privileged-access, interactive-access]}
  - {id: 10.2.1.3, title: Access to audit logs, support: partial, facts: [reads]}
  - {id: 10.2.1.4, title: Invalid access attempts, support: direct, topics: [refused]}
  - id: 10.2.1.5
    title: Changes to credentials and privileges
    support: partial
    topics: [rbac-changes, account-changes, tokens-issued, certificates-approved]
  - {id: 10.2.1.6, title: Starting and stopping of logs, support: partial, facts: [starts]}
  - {id: 10.2.1.7, title: Creation and deletion of system objects, support: direct, topics: [created-and-deleted]}
  - {id: 10.2.2, title: Details of each record, support: direct, facts: [content]}
  - id: 10.3.1
    title: Read access to logs
    support: partial
    facts: [reads]
    note: The API needs a token. Who holds one, and who can read the file, is not in the record.
  - {id: 10.3.2, title: Protection of logs from change, support: partial, facts: [integrity]}
  - id: 10.3.3
    title: Backup of logs
    support: none
    note: The record does not show where its backups are kept.
  - {id: 10.3.4, title: Detection of changes to logs, support: partial, facts: [integrity]}
  - {id: 10.4.1, title: Review of logs, support: partial, facts: [triage]}
  - {id: 10.4.1.1, title: Automated review of logs, support: direct, facts: [rules]}
  - {id: 10.4.3, title: Follow-up of exceptions, support: partial, facts: [triage]}
  - {id: 10.5.1, title: Twelve months of history, support: partial, facts: [year-of-history]}
  - {id: "10.6", title: Synchronised clocks, support: none, note: The log cannot show that clocks were right.}
  - {id: 10.7.2, title: Logging failures, support: partial, facts: [losses]}
  - {id: 11.5.2, title: Changes to critical configuration, support: partial, topics: [webhook-changes], note: For API objects; not for files.}
