# Alerting rules for `kubewitness serve`, scraped by a job whose name holds "kubewitness". See docs/dashboard.md.
groups:
  - name: kubewitness-findings
    rules:
      - alert: KubewitnessSevereViolation
        # A series is born at 1, which increase() does not see.
        expr: |
          increase(kubewitness_violations_total{severity=~"critical|high"}[10m]) > 0
          or (kubewitness_violations_total{severity=~"critical|high"} unless kubewitness_violations_total offset 10m)
        annotations:
          summary: "A {{ $labels.severity }} violation of {{ $labels.rule }}"
          description: "See who did what with: kubewitness violations --rule {{ $labels.rule }}"

  - name: kubewitness-record
    rules:
      - alert: KubewitnessDown
        expr: up{job=~".*kubewitness.*"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "kubewitness on {{ $labels.instance }} does not answer"
          description: An apiserver drops the events that its webhook cannot deliver.

      - alert: KubewitnessCannotStore
        expr: increase(kubewitness_commit_failures_total[5m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "Events from {{ $labels.source }} cannot be stored"
          description: The log of serve names the cause, which is usually a full disk.

      - alert: KubewitnessClusterSilent
        # Across replicas, since a Kafka partition moves from one to another.
        expr: time() - max by (cluster) (kubewitness_last_event_timestamp_seconds) > 15 * 60
        labels: { severity: warning }
        annotations:
          summary: "No event from cluster {{ $labels.cluster }} for {{ $value | humanizeDuration }}"
          description: Check its apiservers' audit backend, and the path from there to serve.

      - alert: KubewitnessEventsLost
        expr: increase(kubewitness_source_gaps_total[30m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "A stretch of input from {{ $labels.source }} is lost"
          description: kubewitness coverage says which.

      - alert: KubewitnessInputQuarantined
        expr: increase(kubewitness_quarantined_total[30m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Records from {{ $labels.source }} cannot be read as audit events"
          description: kubewitness coverage gives the place and cause.

      - alert: KubewitnessDeliveriesRefused
        expr: sum without (route) (rate(kubewitness_http_requests_total{route="audit", code!="200"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The webhook keeps answering {{ $labels.code }}"
          description: 401 means a wrong ingest token. 429 and 503 mean that events come faster than they are stored.

      - alert: KubewitnessKafkaUnreachable
        expr: kubewitness_kafka_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Kafka does not answer {{ $labels.instance }}"
          description: Events are lost if this outlasts the topic's retention.

      - alert: KubewitnessKafkaFallingBehind
        expr: kubewitness_kafka_lag_messages > 10000 and deriv(kubewitness_kafka_lag_messages[10m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The lag on {{ $labels.topic }} partition {{ $labels.partition }} keeps growing"
          description: Share the partitions among more replicas of serve.

  - name: kubewitness-service
    rules:
      - alert: KubewitnessRuleErrors
        expr: increase(kubewitness_rule_errors_total[30m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A rule fails or runs past its cost limit
          description: The requests that it failed on are not judged by it. kubewitness coverage names the rule.

      - alert: KubewitnessAlertsDelayed
        expr: kubewitness_alert_delay_seconds > 10 * 60
        labels: { severity: warning }
        annotations:
          summary: "Receiver {{ $labels.receiver }} has taken no alert for {{ $value | humanizeDuration }}"
          description: The alerts are kept, and sent once it answers.

      - alert: KubewitnessAlertsDropped
        expr: increase(kubewitness_alerts_dropped_total[30m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Receiver {{ $labels.receiver }} refused alerts for good"
          description: The log of serve has its answer. The violations are still stored.

      - alert: KubewitnessReloadFailed
        expr: kubewitness_reload_success == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The changed {{ $labels.what }} cannot be loaded"
          description: serve goes on with what it had, and would fail to restart. Its log names the fault.

      - alert: KubewitnessCertificateExpiring
        expr: kubewitness_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The TLS certificate of {{ $labels.instance }} ends within 14 days"
          description: Replace the certificate and key files. serve loads them without a restart.
