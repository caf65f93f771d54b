#include "api/query/event_candidate.hpp"

#include "analyzers/records.hpp"
#include "api/query/event_search.hpp"
#include "core/event_fields.hpp"
#include "core/json.hpp"

namespace kw::api {

const Fields& event_fields() {
  static const Fields fields = {"event",          "auditID",        "level",       "stage",
                                "requestURI",     "verb",           "user",        "impersonatedUser",
                                "sourceIPs",      "userAgent",      "objectRef",   "responseStatus",
                                "requestObject",  "responseObject", "annotations", "requestReceivedTimestamp",
                                "stageTimestamp", "time",           "cluster",     "object",
                                "subresource",    "code",           "address",     "grantedBy",
                                "actor",          "origin",         "outcome"};
  return fields;
}

EventNeeds::EventNeeds(const std::vector<cel::Mention>& mentions) {
  for (const cel::Mention& mention : mentions) {
    const std::string_view name = event_fields()[mention.slot];
    index |= name == "actor" || name == "origin" || name == "outcome";
    if (name != "event") continue;
    whole_event |= mention.field.empty();
    event_keys.push_back(mention.field);
  }
}

struct EventCandidate::Document {
  simdjson::dom::parser parser;
  std::optional<simdjson::dom::element> root;  // of the current event, once it is needed
};

EventCandidate::EventCandidate(Session& session, const EventNeeds& needs)
    : Candidate(event_fields()), session_(session), needs_(needs), document_(std::make_unique<Document>()) {}

EventCandidate::~EventCandidate() = default;

void EventCandidate::turn_to(Seq seq, const Event& event, const EventFields* fields) {
  clear();
  document_->root.reset();
  seq_ = seq;
  event_ = &event;
  fields_ = fields;
}

Value EventCandidate::member(std::string_view key) {
  const EventKey known = event_key(key);
  if (fields_ != nullptr && known != EventKey::other && (bit_of(known) & caller_keys) == 0) {
    const Field found = (*fields_)[known];
    return found ? to_value(*found) : Value();
  }
  if (!document_->root) document_->root = document_->parser.parse(event_->text.data(), event_->text.size()).value();
  const auto found = (*document_->root)[key];
  return found.error() == simdjson::SUCCESS ? to_value(found.value_unsafe()) : Value();
}

// Whatever the event's first parse picked out is not parsed again.
Value EventCandidate::field(std::string_view name) {
  const Event& event = *event_;
  if (name == "verb" && event.verb != Verb::other) return name_of(event.verb);
  if (name == "user") return event.caller->user;
  if (name == "impersonatedUser") return event.caller->impersonated;
  if (name == "userAgent") return event.caller->agent;
  if (name == "address") return event.caller->address;
  if (name == "cluster") return event.caller->cluster;
  if (name == "auditID") return event.audit_id;
  if (name == "time") return format_time(event.time);
  if (name == "object") return to_value(place_of(event));
  if (name == "subresource") return event.subresource;
  if (name == "code") return event.code;
  if (name == "actor") return session_.actor_of(event).record;
  if (name == "origin") return name_of(session_.actor_of(event).origin);
  if (name == "outcome") {
    const std::optional<Outcome> outcome = outcome_of(session_, seq_, event);
    return outcome ? Value(name_of(*outcome)) : Value();
  }
  if (name == "grantedBy") return analyzers::granted_by(Value::map({{"annotations", member("annotations")}}));
  if (name != "event") return member(name);

  if (needs_.whole_event) return parse_json(event.text);
  Members members;
  for (const std::string& key : needs_.event_keys) {
    if (Value value = key == "user" ? event.caller->user : member(key); !value.is_null()) {
      members.push_back({key, std::move(value)});
    }
  }
  return Value::map(std::move(members));
}

}  // namespace kw::api
