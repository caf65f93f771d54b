#include "store/block_filter.hpp"

#include <absl/container/flat_hash_set.h>

#include <array>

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
  absl::flat_hash_set<Term> terms(events.size());
  absl::flat_hash_set<const Caller*> callers;
  for (const Event& event : events) {
    if (callers.insert(event.caller).second) {
      terms.insert({term(Facet::cluster, event.caller->cluster), term(Facet::caller, event.caller->key)});
    }
    terms.insert({term(Facet::resource, event.resource), term(Facet::ns, event.ns), term(Facet::name, event.name)});
    for (const Returned& returned : event.returned) {
      if (event.name.empty()) terms.insert(term(Facet::name, returned.name));
    }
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
