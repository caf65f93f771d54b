#include "core/event_parser.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/caller_cache.hpp"
#include "core/error.hpp"
#include "core/event_fields.hpp"
#include "core/event_forms.hpp"
#include "core/row.hpp"
#include "core/text.hpp"

namespace kw {
namespace {

using Key = EventKey;
constexpr size_t npos = std::string_view::npos;

// Past these, setting the caller aside saves nothing.
constexpr size_t max_native_bytes = 64 << 10;
constexpr size_t max_caller_bytes = 4096;

std::optional<Time> time_of(const EventFields& fields) {
  for (const Key key : {Key::stage_time, Key::received_time, Key::v1beta1_time}) {
    if (const auto parsed = parse_time(fields.text(key))) return parsed;
  }
  return std::nullopt;
}

Stage parse_stage(std::string_view name) {
  if (name == "RequestReceived") return Stage::received;
  if (name == "ResponseStarted") return Stage::started;
  return name == "Panic" ? Stage::panic : Stage::complete;
}

bool is_body(const Field& field) { return field && (field->is_object() || field->is_array()); }

void read_object_ref(const Field& object, Event& event, EventBatch& batch) {
  std::string_view version;
  for_each_member(object, [&](std::string_view key, element value) {
    // clang-format off
    if (key == "resource") event.resource = batch.copy(text_of(value));
    else if (key == "namespace") event.ns = batch.copy(text_of(value));
    else if (key == "name") event.name = batch.copy(text_of(value));
    else if (key == "apiGroup") event.group = batch.copy(text_of(value));
    else if (key == "apiVersion") version = text_of(value);
    else if (key == "subresource") event.subresource = batch.copy(text_of(value));
    // clang-format on
  });
  // Early v1beta1 logged "group/version" as the version.
  if (const size_t slash = version.find('/'); slash != npos) {
    if (event.group.empty()) event.group = batch.copy(version.substr(0, slash));
    version.remove_prefix(slash + 1);
  }
  event.version = batch.copy(version);
  if (event.resource == "namespaces" && event.group.empty()) event.ns = {};
}

bool is_refusal(int code, const EventFields& fields) {
  if (code < 400) return false;
  if (code == 401 || code == 403) return true;
  std::string_view message = text_of(child(fields[Key::status], "message"));
  if (message.empty()) message = text_of(child(fields[Key::response], "message"));
  return message.contains("admission webhook") || message.contains("ValidatingAdmissionPolicy");
}

bool is_dry_run(Verb verb, std::string_view uri, const EventFields& fields) {
  const auto asks_for_it = [](const Field& options) {
    bool asked = false;
    for_each_item(child(options, "dryRun"), [&](element) { asked = true; });
    return asked;
  };
  // A delete that has a body ignores its query.
  if (verb >= Verb::remove && is_body(fields[Key::request])) return asks_for_it(fields[Key::request]);
  return !query_values(uri, "dryRun").empty() ||
         (verb == Verb::create && asks_for_it(child(fields[Key::request], "deleteOptions")));
}

Returned read_object(const Field& object, bool whole, EventBatch& batch) {
  Returned returned{.whole = whole};
  for_each_member(child(object, "metadata"), [&](std::string_view key, element value) {
    // clang-format off
    if (key == "name") returned.name = batch.copy(text_of(value));
    else if (key == "namespace") returned.ns = batch.copy(text_of(value));
    else if (key == "uid") returned.uid = batch.copy(text_of(value));
    else if (key == "resourceVersion") returned.version = batch.copy(text_of(value));
    else if (key == "generation") returned.generation = integer_of(value);
    else if (key == "deletionTimestamp") returned.deleting = value.is_string();
    else if (key == "deletionGracePeriodSeconds") returned.held |= integer_of(value) > 0;
    else if (key == "finalizers") for_each_item(value, [&](element) { returned.held = true; });
    // clang-format on
  });
  // A Namespace has finalizers of its own.
  if (returned.deleting)
    for_each_item(child(child(object, "spec"), "finalizers"), [&](element) { returned.held = true; });
  return returned;
}

void read_returned(const EventFields& fields, const Event& event, EventBatch& batch, std::vector<Returned>& out) {
  const std::string_view kind = text_of(child(fields[Key::response], "kind"));
  if (event.verb == Verb::remove_collection) {
    for_each_item(child(fields[Key::response], "items"),
                  [&](element item) { out.push_back(read_object(item, true, batch)); });
  } else if (kind == "Status") {
    // An error's details may be about another object, such as a namespace that is missing.
    const Field details = event.code < 400 ? child(fields[Key::response], "details") : std::nullopt;
    out.push_back(
        {.name = batch.copy(text_of(child(details, "name"))), .uid = batch.copy(text_of(child(details, "uid")))});
  } else if (child(fields[Key::response], "metadata") && kind != "Table") {
    out.push_back(read_object(fields[Key::response], kind != "Scale" && kind != "PartialObjectMetadata", batch));
  } else if (event.name.empty() && event.has_request_body) {
    out.push_back({.name = batch.copy(text_of(child(child(fields[Key::request], "metadata"), "name")))});
  }
}

// Where an apiserver writes the caller, with the comma before it; or "".
// If those members are valid and so is the text without them, then so is the whole, and it means their sum:
// `,"objectRef":{` cannot begin inside a string, and with no brace before it, it is at the top level.
std::string_view caller_members(std::string_view text) {
  constexpr std::string_view opening = R"(,"user":)", closing = R"(,"objectRef":{)";
  const size_t brace = text.find('{', 1);
  if (text.size() > max_native_bytes || brace == npos || !text.substr(0, brace).ends_with(opening)) return {};
  const size_t start = brace - opening.size();
  constexpr size_t rare_letter = closing.find('R');
  const size_t found = find_word(text.substr(0, brace + max_caller_bytes), closing.substr(rare_letter), brace);
  if (found == npos || !text.substr(found - rare_letter).starts_with(closing)) return {};
  return text.substr(start, found - rare_letter - start);
}

}  // namespace

struct EventParser::State {
  // Parses the text on both sides of a caller's members. Null unless it is valid and has only an event's others.
  const EventFields* parse_around(const Caller* caller, std::string_view before, std::string_view after) {
    // Half a page in: the processor stalls where the parser reads and writes at like offsets in two pages.
    constexpr size_t offset = 2048;
    const size_t length = before.size() + after.size();
    buffer.resize(std::max(buffer.size(), offset + length + simdjson::SIMDJSON_PADDING));
    char* const rest = &buffer[offset];
    after.copy(rest + before.copy(rest, npos), npos);
    element root;
    if (parser.parse(rest, length, false).get(root) != simdjson::SUCCESS) return nullptr;
    EventFields& found = fields.emplace(root);
    found.caller = caller;
    return found.has(Key::object) && !found.has(Key::other) && (found.keys() & caller_keys) == 0 ? &found : nullptr;
  }

  void read_write(const EventFields& fields, Event& event, EventBatch& batch) {
    const std::string_view uri = fields.text(Key::uri);
    event.dry_run = is_dry_run(event.verb, uri, fields);
    event.base_version = batch.copy(text_of(child(fields[Key::object], "resourceVersion")));
    event.authorization = batch.copy(text_of(child(fields[Key::annotations], "authorization.k8s.io/reason")));
    if (const auto managers = query_values(uri, "fieldManager"); !managers.empty()) {
      event.field_manager = batch.copy(managers.front());
    }
    if (event.subresource == "token") {
      event.issued_credential =
          batch.copy(text_of(child(fields[Key::annotations], "authentication.kubernetes.io/issued-credential-id")));
    }
    returned.clear();
    read_returned(fields, event, batch, returned);
    event.returned = batch.copy(returned);
  }

  simdjson::dom::parser parser;
  CallerCache callers;
  std::string buffer;
  std::optional<EventFields> fields;
  std::vector<Returned> returned;
};

EventParser::EventParser() : state_(std::make_unique<State>()) {}
EventParser::~EventParser() = default;

const EventFields* EventParser::parse_native(std::string_view text, std::string_view cluster, EventBatch& batch) {
  const std::string_view members = caller_members(text);
  const Caller* caller = members.empty() ? nullptr : state_->callers.from_text(members.substr(1), cluster, batch);
  if (caller == nullptr) return nullptr;
  return state_->parse_around(caller, {text.begin(), members.begin()}, {members.end(), text.end()});
}

bool EventParser::add_routine(std::string_view text, std::string_view cluster, EventBatch& batch) {
  thread_local EventForms forms;
  const std::string_view members = text.size() <= max_form_bytes ? caller_members(text) : "";
  const std::optional<Blanks> blanks = members.empty() ? std::nullopt : find_blanks(text, members);
  if (!blanks) return false;
  const Caller* caller = state_->callers.from_text(members.substr(1), cluster, batch);
  if (caller == nullptr) return false;
  const auto parse = [this, caller](std::string_view form, EventBatch& known) {
    const EventFields* fields = state_->parse_around(caller, form, "");
    return fields != nullptr && add(*fields, form, "", known) == Result::added ? fields : nullptr;
  };
  if (!forms.add(text, *blanks, batch, parse)) return false;
  batch.events.back().text = text;
  batch.events.back().caller = caller;
  return true;
}

[[gnu::flatten]] EventParser::Result EventParser::add(const EventFields& fields, std::string_view text,
                                                      std::string_view cluster, EventBatch& batch) {
  if (fields.text(Key::audit_id).empty() || fields.text(Key::verb).empty()) return Result::not_an_event;
  const auto time = time_of(fields);
  if (!time) return Result::no_time;

  Event& event = batch.events.emplace_back();
  event.text = text;
  event.caller = fields.caller != nullptr ? fields.caller : state_->callers.from_fields(fields, cluster, batch);
  event.time = *time;
  event.audit_id = batch.copy(fields.text(Key::audit_id));
  event.id_key = audit_id_key(fields.text(Key::audit_id));
  event.stage = parse_stage(fields.text(Key::stage));
  event.verb = parse_verb(fields.text(Key::verb));
  event.code = static_cast<int>(std::clamp<int64_t>(integer_of(child(fields[Key::status], "code")), 0, 999));
  event.refused = is_refusal(event.code, fields);
  event.has_request_body = is_body(fields[Key::request]);
  event.has_response_body = is_body(fields[Key::response]);
  read_object_ref(fields[Key::object], event, batch);
  if (is_write(event.verb)) state_->read_write(fields, event, batch);
  return Result::added;
}

const EventFields& EventParser::add_stored(std::string_view text, std::string_view cluster, EventBatch& batch) {
  if (const EventFields* fields = parse_native(text, cluster, batch)) {
    if (add(*fields, text, cluster, batch) == Result::added) return *fields;
  }
  element root;
  if (state_->parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS ||
      add(state_->fields.emplace(root), text, cluster, batch) != Result::added) {
    throw Error("the archive holds a damaged event; run `kubewitness verify`");
  }
  return *state_->fields;
}

}  // namespace kw
