#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/event.hpp"

// Replaces secret values with marks: "redacted:" and 32 hex digits of the value's HMAC-SHA256.
// Equal values get equal marks, whether or not they were in base64, and a mark is never marked again.
namespace kw::ingest {

// A quick test that is false for nearly every event, and true for all that `redact` would change.
bool may_hold_secret(const Event& event);

// The text to keep instead of `event.text`, if that has to change. `key` is the secret behind the marks.
std::optional<std::string> redact(const Event& event, std::string_view key);

}  // namespace kw::ingest
