id: nist
title: NIST SP 800-53
edition: Revision 5
controls:
  - id: AC-2(4)
    title: Account changes
    support: partial
    topics: [account-changes, rbac-changes]
    note: Service accounts and bindings only; people's accounts are in the identity provider.
  - {id: AC-2(12), title: Atypical account use, support: partial}
  - id: AC-6(7)
    title: Changes to privileges
    support: partial
    topics: [rbac-changes]
    note: The log shows changes to privileges, not those that stand.
  - {id: AC-6(9), title: Logged use of privileged functions, support: direct, topics: [privileged-access, interactive-access]}
  - {id: AU-1, title: Audit policy and procedures, support: none, note: A written policy is not in the audit log.}
  - {id: AU-2, title: Event logging, support: direct, facts: [events]}
  - {id: AU-3, title: Content of audit records, support: direct, facts: [content]}
  - {id: AU-5, title: Logging failures, support: partial, facts: [losses]}
  - {id: AU-6, title: Review and analysis of audit records, support: direct, facts: [triage]}
  - {id: AU-6(1), title: Automated review, support: direct, facts: [rules]}
  - {id: AU-7, title: Record reduction and reports, support: direct, facts: [report]}
  - {id: AU-7(1), title: Automatic processing of records, support: direct, facts: [rules]}
  - {id: AU-8, title: Time stamps, support: partial, facts: [content], note: The log cannot show that clocks were right.}
  - {id: AU-9, title: Protection of audit information, support: partial, facts: [integrity]}
  - {id: AU-9(3), title: Cryptographic protection, support: partial, facts: [integrity]}
  - {id: AU-10, title: Non-repudiation, support: none, note: The apiserver does not sign its events.}
  - {id: AU-11, title: Retention of audit records, support: partial, facts: [retention]}
  - {id: AU-12, title: Generation of audit records, support: direct, facts: [events, coverage]}
  - id: CM-3
    title: Configuration changes
    support: partial
    topics: [manual-changes, automated-changes]
    note: The log shows changes, not their approval.
  - {id: CM-5(1), title: Access for change, support: direct, topics: [manual-changes, refused]}
  - {id: SI-4, title: System monitoring, support: partial}
