#include "ingest/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace kw::ingest {

std::string describe(const Skipped& skipped) {
  std::vector<std::pair<std::string, uint64_t>> kinds(skipped.begin(), skipped.end());
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::string text;
  for (auto& [kind, count] : kinds) {
    if (count > 1) kind.insert(std::min(kind.find(" ("), kind.size()), "s");
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kind);
  }
  return text;
}

void Tally::add(const Tally& other) {
  events += other.events;
  if (quarantined == 0) first_quarantined = other.first_quarantined;
  quarantined += other.quarantined;
  for (const auto& [kind, count] : other.skipped) skipped[kind] += count;
}

std::string Tally::explain_no_events(std::string_view name) const {
  std::string found = describe(skipped);
  if (quarantined > 0) {
    found += fmt::format("{}{} unreadable record{} ({})", found.empty() ? "" : ", ", quarantined,
                         quarantined == 1 ? "" : "s", first_quarantined);
  }
  return fmt::format("{} holds no Kubernetes audit events{}", name,
                     found.empty() ? ": it is empty" : ", only " + found);
}

}  // namespace kw::ingest
