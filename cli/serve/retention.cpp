#include "cli/serve/retention.hpp"

#include <re2/re2.h>

#include <cmath>

#include "cli/serve/section.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "store/pruning.hpp"

namespace kw::cli {

int64_t parse_size(const std::string& text) {
  double number = 0;
  std::string prefix;
  std::string binary;
  RE2::FullMatch(text, R"((\d+(?:\.\d+)?) ?(?:([kKMGT])(i?))?B?)", &number, &prefix, &binary);
  const size_t power = prefix.empty() ? 0 : std::string_view(" KMGT").find(prefix == "k" ? "K" : prefix);
  const double bytes = number * std::pow(binary.empty() ? 1000 : 1024, power);
  if (bytes < 1 || bytes > 1e18) throw Error("'{}' is not a size, such as 500MB or 20Gi", text);
  return static_cast<int64_t>(bytes);
}

RetentionPolicy::RetentionPolicy(const Value& section) {
  const Section retention(section, "retention", {"maxAge", "maxSize"});
  if (retention.has("maxAge")) max_age = retention.duration("maxAge", 0);
  if (max_age == 0) retention.fail("maxAge", "0 would keep nothing; leave it out to keep everything");
  try {
    if (retention.has("maxSize")) max_bytes = parse_size(retention.text("maxSize"));
  } catch (const Error& error) {
    retention.fail("maxSize", error.what());
  }
}

store::Retention RetentionPolicy::retention() const {
  return {max_age ? std::optional(now() - *max_age) : std::nullopt, max_bytes};
}

void RetentionPolicy::poll(Pipeline& pipeline, Metrics& metrics) {
  if ((!max_age && !max_bytes) || now() < next_) return;
  next_ = now() + one_minute;
  const int64_t events = pipeline.prune(retention());
  metrics.events_pruned.Add({}).Increment(static_cast<double>(events));
  if (events > 0) log::info("retention: pruned {} events", events);
}

}  // namespace kw::cli
