#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/dom.hpp"

namespace kw {

// The members that an apiserver gives an audit event.
enum class EventKey : uint8_t {
  kind,
  api_version,
  level,
  audit_id,
  stage,
  uri,
  verb,
  user,
  impersonated,
  authentication,
  addresses,
  agent,
  object,
  status,
  request,
  response,
  received_time,
  stage_time,
  annotations,
  v1beta1_metadata,
  v1beta1_time,
  other,
};

EventKey event_key(std::string_view name);

constexpr uint32_t bit_of(EventKey key) { return 1U << static_cast<int>(key); }

// The members that an apiserver writes between the verb and the object.
constexpr uint32_t caller_keys = bit_of(EventKey::user) | bit_of(EventKey::impersonated) |
                                 bit_of(EventKey::authentication) | bit_of(EventKey::addresses) |
                                 bit_of(EventKey::agent);

struct Caller;

// The top-level members of an object, found in one pass. Of a repeated one, the last counts.
class EventFields {
 public:
  explicit EventFields(element root);

  element root() const { return root_; }
  uint32_t keys() const { return present_; }
  bool has(EventKey key) const { return (present_ & bit_of(key)) != 0; }
  Field operator[](EventKey key) const { return has(key) ? Field(values_[static_cast<int>(key)]) : std::nullopt; }
  std::string_view text(EventKey key) const { return has(key) ? text_of(values_[static_cast<int>(key)]) : ""; }

  // Stands in for the members of `caller_keys`, where those were parsed apart.
  const Caller* caller = nullptr;

 private:
  element root_;
  uint32_t present_ = 0;
  std::array<element, static_cast<int>(EventKey::other) + 1> values_;
};

}  // namespace kw
