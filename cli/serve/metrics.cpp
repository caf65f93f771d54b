#include "cli/serve/metrics.hpp"

#include <prometheus/text_serializer.h>

namespace kw::cli {

Metrics::Counters& Metrics::counter(const std::string& name, const std::string& help) {
  return prometheus::BuildCounter().Name("kubewitness_" + name).Help(help).Register(registry_);
}

Metrics::Gauges& Metrics::gauge(const std::string& name, const std::string& help) {
  return prometheus::BuildGauge().Name("kubewitness_" + name).Help(help).Register(registry_);
}

Metrics::Histograms& Metrics::histogram(const std::string& name, const std::string& help) {
  return prometheus::BuildHistogram().Name("kubewitness_" + name).Help(help).Register(registry_);
}

prometheus::Histogram& Metrics::timing(Histograms& family, const prometheus::Labels& labels) {
  static const prometheus::Histogram::BucketBoundaries seconds = {.001, .005, .01, .025, .05, .1, .25, 1, 5, 30};
  return family.Add(labels, seconds);
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(registry_.Collect()); }

}  // namespace kw::cli
