#include "core/event_fields.hpp"

namespace kw {

// Inlined, each comparison is of a length and then of a word or two.
[[gnu::flatten]] EventKey event_key(std::string_view name) {
  // clang-format off
  switch (name.size()) {
    case 4: return name == "kind" ? EventKey::kind : name == "verb" ? EventKey::verb
                 : name == "user" ? EventKey::user : EventKey::other;
    case 5: return name == "level" ? EventKey::level : name == "stage" ? EventKey::stage : EventKey::other;
    case 7: return name == "auditID" ? EventKey::audit_id : EventKey::other;
    case 8: return name == "metadata" ? EventKey::v1beta1_metadata : EventKey::other;
    case 9: return name == "sourceIPs" ? EventKey::addresses : name == "userAgent" ? EventKey::agent
                 : name == "objectRef" ? EventKey::object : name == "timestamp" ? EventKey::v1beta1_time
                 : EventKey::other;
    case 10: return name == "apiVersion" ? EventKey::api_version : name == "requestURI" ? EventKey::uri
                  : EventKey::other;
    case 11: return name == "annotations" ? EventKey::annotations : EventKey::other;
    case 13: return name == "requestObject" ? EventKey::request : EventKey::other;
    case 14: return name == "responseStatus" ? EventKey::status : name == "stageTimestamp" ? EventKey::stage_time
                  : name == "responseObject" ? EventKey::response : EventKey::other;
    case 16: return name == "impersonatedUser" ? EventKey::impersonated : EventKey::other;
    case 22: return name == "authenticationMetadata" ? EventKey::authentication : EventKey::other;
    case 24: return name == "requestReceivedTimestamp" ? EventKey::received_time : EventKey::other;
    default: return EventKey::other;
  }
  // clang-format on
}

[[gnu::flatten]] EventFields::EventFields(element root) : root_(root) {
  for_each_member(root, [this](std::string_view name, element value) {
    const EventKey key = event_key(name);
    values_[static_cast<int>(key)] = value;
    present_ |= bit_of(key);
  });
}

}  // namespace kw
