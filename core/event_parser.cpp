#include "core/event_parser.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/caller_cache.hpp"
#include "core/error.hpp"
#include "core/event_fields.hpp"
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

}  // namespace

struct EventParser::State {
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

// If the caller's members are valid and so is the text without them, then so is the whole, and it means their sum:
// `,"objectRef":{` cannot begin inside a string, and with no brace before it, it is at the top level.
const EventFields* EventParser::parse_native(std::string_view text, std::string_view cluster, EventBatch& batch) {
  constexpr std::string_view opening = R"(,"user":)", closing = R"(,"objectRef":{)";
  const size_t brace = text.find('{', 1);
  if (text.size() > max_native_bytes || brace == npos || !text.substr(0, brace).ends_with(opening)) return nullptr;
  const size_t start = brace - opening.size();
  const size_t end = find_word(text.substr(0, brace + max_caller_bytes), closing, brace);
  if (end == npos) return nullptr;
  const Caller* caller = state_->callers.from_text(text.substr(start + 1, end - start - 1), cluster, batch);
  if (caller == nullptr) return nullptr;

  // Half a page in: the processor stalls where the parser reads and writes at like offsets in two pages.
  constexpr size_t offset = 2048;
  state_->buffer.resize(std::max(state_->buffer.size(), offset + text.size() + simdjson::SIMDJSON_PADDING));
  char* const rest = &state_->buffer[offset];
  const size_t length = text.copy(rest, start) + text.copy(rest + start, npos, end);
  element root;
  if (state_->parser.parse(rest, length, false).get(root) != simdjson::SUCCESS) return nullptr;
  EventFields& fields = state_->fields.emplace(root);
  fields.caller = caller;
  const bool is_native = fields.has(Key::object) && !fields.has(Key::other) && (fields.keys() & caller_keys) == 0;
  return is_native ? &fields : nullptr;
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
