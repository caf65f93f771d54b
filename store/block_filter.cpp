#include "store/block_filter.hpp"

#include <absl/container/flat_hash_set.h>

#include <array>
#include <utility>
#include <vector>

#include "core/hash.hpp"

namespace kw::store {
namespace {

// About 0.3% false positives.
constexpr size_t bits_per_term = 12;
constexpr size_t probes = 7;

std::array<size_t, probes> bits_of(Term term, size_t filter_bytes) {
  std::array<size_t, probes> bits{};
  auto position = static_cast<uint32_t>(term);
  for (size_t& bit : bits) {
    bit = position * (filter_bytes * 8) >> 32;
    position += term >> 32;
  }
  return bits;
}

}  // namespace

Term term(Facet facet, std::string_view value) { return quick_hash(value, static_cast<uint64_t>(facet)); }

std::string build_filter(std::span<const Event> events) {
  // Repeats that this table misses only make the filter a little larger.
  std::array<Term, 4096> recent{};
  std::vector<Term> terms;
  const auto add = [&](Facet facet, std::string_view value) {
    const Term each = term(facet, value);
    if (std::exchange(recent[each % recent.size()], each) != each || each == 0) terms.push_back(each);
  };
  absl::flat_hash_set<const Caller*> callers;
  for (const Event& event : events) {
    if (callers.insert(event.caller).second) {
      add(Facet::cluster, event.caller->cluster);
      add(Facet::caller, event.caller->key);
    }
    add(Facet::resource, event.resource);
    add(Facet::ns, event.ns);
    add(Facet::name, event.name);
    if (!event.name.empty()) continue;
    for (const Returned& returned : event.returned) add(Facet::name, returned.name);
  }
  std::string filter(terms.size() * bits_per_term / 8 + 8, '\0');
  for (const Term each : terms) {
    for (const size_t bit : bits_of(each, filter.size())) filter[bit / 8] |= static_cast<char>(1 << bit % 8);
  }
  return filter;
}

bool may_contain(std::string_view filter, Term term) {
  if (filter.empty()) return true;
  for (const size_t bit : bits_of(term, filter.size())) {
    if ((filter[bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}

}  // namespace kw::store
