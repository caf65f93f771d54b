#pragma once

#include <string>
#include <string_view>

#include "core/event.hpp"
#include "core/value.hpp"

// Replaces secret values with marks: "redacted:" and 32 hex digits of the value's HMAC-SHA256.
// Equal values get equal marks, whether or not they were in base64, and a mark is never marked again.
namespace kw::ingest {

// A quick test that is false for nearly every event, and true for all that `redact` would change.
bool may_hold_secret(const Event& event);

// `whole` is the parse of `event.text`, and `key` the secret behind the marks.
Value redact(const Event& event, const Value& whole, std::string_view key);

}  // namespace kw::ingest
