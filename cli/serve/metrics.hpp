#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

namespace kw::cli {

// Every metric, as docs/operations.md lists them. Thread-safe.
class Metrics {
  using Counters = prometheus::Family<prometheus::Counter>;
  using Gauges = prometheus::Family<prometheus::Gauge>;
  using Histograms = prometheus::Family<prometheus::Histogram>;

  Counters& counter(const std::string& name, const std::string& help);
  Gauges& gauge(const std::string& name, const std::string& help);
  Histograms& histogram(const std::string& name, const std::string& help);

  prometheus::Registry registry_;

 public:
  // Prometheus's text format.
  std::string text() const;
  // One series of a histogram of seconds.
  static prometheus::Histogram& timing(Histograms& family, const prometheus::Labels& labels);

  Counters& events_stored = counter("events_stored_total", "Events made durable, by source");
  Counters& events_duplicate = counter("events_duplicate_total", "Events that were already stored, by source");
  Counters& quarantined = counter("quarantined_total", "Records that could not be read as events, by source");
  Counters& source_gaps = counter("source_gaps_total", "Stretches of input known to be lost, by source");
  Counters& commit_failures = counter("commit_failures_total", "Deliveries that could not be made durable, by source");
  Histograms& commit_seconds = histogram("commit_duration_seconds", "From decoded to durable, by source");
  Gauges& last_event = gauge("last_event_timestamp_seconds", "Time of the newest event made durable, by cluster");

  Counters& requests = counter("http_requests_total", "Answers, by route and code");
  Histograms& request_seconds = histogram("http_request_duration_seconds", "From header to answer, by route");
  Gauges& connections = gauge("http_connections", "Open connections");
  Gauges& buffered_bytes = gauge("http_buffered_bytes", "Request bodies waiting to be decoded");

  Gauges& kafka_up = gauge("kafka_up", "1 while the brokers answer for the topic");
  Gauges& kafka_lag = gauge("kafka_lag_messages", "Messages not yet read, by topic and partition");

  Counters& violations = counter("violations_total", "Violations raised, by rule and severity");
  Counters& withdrawals = counter("violations_withdrawn_total", "Violations withdrawn, by rule and severity");
  Counters& edits = counter("edits_total", "Edits analyzed");
  Counters& unevaluated = counter("rules_unevaluated_total", "Verdicts for which the log lacked something");
  Counters& rule_errors = counter("rule_errors_total", "Rules that failed or ran past their cost limit");
  Counters& commits = counter("commits_total", "Synced transactions of events");
  Counters& events_pruned = counter("events_pruned_total", "Events that retention removed");
  Gauges& queued_bytes = gauge("queued_bytes", "Events waiting for the writer");
  Gauges& database_bytes = gauge("database_bytes", "Size of the database and its write-ahead log");

  Counters& alerts_sent = counter("alerts_sent_total", "Alerts and resolutions that a receiver took, by receiver");
  Counters& alert_failures = counter("alert_failures_total", "Failed attempts to send, by receiver");
  Counters& alerts_dropped = counter("alerts_dropped_total", "Alerts that a receiver refused for good, by receiver");
  Gauges& alert_delay = gauge("alert_delay_seconds", "How long the message being retried has waited, by receiver");

  Gauges& certificate_expiry = gauge("tls_certificate_expiry_timestamp_seconds", "When the certificate in use ends");
  Gauges& reload_success = gauge("reload_success", "0 if the last reload of the rules, tokens or certificate failed");
};

}  // namespace kw::cli
