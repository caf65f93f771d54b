#include "core/event_parser.hpp"

#include <absl/container/flat_hash_map.h>

#include "core/dom.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace kw {
namespace {

constexpr size_t max_remembered_callers = 4096;

// The top-level members of an event, found in one pass.
struct Fields {
  explicit Fields(element root) {
    for_each_member(root, [this](std::string_view key, element value) {
      // clang-format off
      if (key == "auditID") audit_id = value;
      else if (key == "stage") stage = value;
      else if (key == "requestURI") uri = value;
      else if (key == "verb") verb = value;
      else if (key == "user") user = value;
      else if (key == "impersonatedUser") impersonated = value;
      else if (key == "sourceIPs") addresses = value;
      else if (key == "userAgent") agent = value;
      else if (key == "objectRef") object = value;
      else if (key == "responseStatus") status = value;
      else if (key == "requestObject") request = value;
      else if (key == "responseObject") response = value;
      else if (key == "requestReceivedTimestamp") received_time = value;
      else if (key == "stageTimestamp") stage_time = value;
      else if (key == "timestamp") v1beta1_time = value;
      else if (key == "annotations") annotations = value;
      // clang-format on
    });
  }

  std::optional<Time> time() const {
    for (const Field* field : {&stage_time, &received_time, &v1beta1_time}) {
      if (const auto parsed = parse_time(text_of(*field))) return parsed;
    }
    return std::nullopt;
  }

  Field audit_id, stage, uri, verb, user, impersonated, addresses, agent, object, status, request, response;
  Field received_time, stage_time, v1beta1_time, annotations;
};

Stage parse_stage(std::string_view name) {
  if (name == "RequestReceived") return Stage::received;
  if (name == "ResponseStarted") return Stage::started;
  return name == "Panic" ? Stage::panic : Stage::complete;
}

bool is_body(const Field& field) { return field && (field->is_object() || field->is_array()); }

// An unambiguous spelling of a caller's fields that is far cheaper than building Caller::key.
class Signature {
 public:
  void clear() { size_ = 0; }
  std::string_view view() const { return {bytes_.data(), size_}; }

  void add(std::string_view text, char tag = 's') {
    const auto length = static_cast<uint32_t>(text.size());
    if (bytes_.size() < size_ + length + 5) bytes_.resize(2 * (size_ + length + 5));
    bytes_[size_] = tag;
    std::memcpy(&bytes_[size_ + 1], &length, 4);
    std::copy(text.begin(), text.end(), &bytes_[size_] + 5);
    size_ += length + 5;
  }

  void add_json(element value) {
    using Type = simdjson::dom::element_type;
    switch (value.type()) {
      case Type::STRING:
        return add(value.get_string().value_unsafe());
      case Type::OBJECT:
        add("", '{');
        for (const auto member : simdjson::dom::object(value.get_object().value_unsafe())) {
          add(member.key);
          add_json(member.value);
        }
        return add("", '}');
      case Type::ARRAY:
        add("", '[');
        for (const element item : simdjson::dom::array(value.get_array().value_unsafe())) add_json(item);
        return add("", ']');
      default:
        return add(simdjson::minify(value), 'j');
    }
  }

 private:
  std::vector<char> bytes_;
  size_t size_ = 0;
};

void read_object_ref(const Field& object, Event& event, EventBatch& batch) {
  for_each_member(object, [&](std::string_view key, element value) {
    // clang-format off
    if (key == "resource") event.resource = batch.copy(text_of(value));
    else if (key == "namespace") event.ns = batch.copy(text_of(value));
    else if (key == "name") event.name = batch.copy(text_of(value));
    else if (key == "apiGroup") event.group = batch.copy(text_of(value));
    else if (key == "apiVersion") event.version = batch.copy(text_of(value));
    else if (key == "subresource") event.subresource = batch.copy(text_of(value));
    // clang-format on
  });
  // Early v1beta1 logged "group/version" as the version.
  if (const size_t slash = event.version.find('/'); slash != std::string_view::npos) {
    if (event.group.empty()) event.group = event.version.substr(0, slash);
    event.version.remove_prefix(slash + 1);
  }
  if (event.resource == "namespaces" && event.group.empty()) event.ns = {};
}

bool is_refusal(int code, const Fields& fields) {
  if (code < 400) return false;
  if (code == 401 || code == 403) return true;
  std::string_view message = text_of(child(fields.status, "message"));
  if (message.empty()) message = text_of(child(fields.response, "message"));
  return message.find("admission webhook") != std::string_view::npos ||
         message.find("ValidatingAdmissionPolicy") != std::string_view::npos;
}

bool is_dry_run(Verb verb, std::string_view uri, const Fields& fields) {
  const auto asks_for_it = [](const Field& options) {
    bool asked = false;
    for_each_item(child(options, "dryRun"), [&](element) { asked = true; });
    return asked;
  };
  // A delete that has a body ignores its query.
  if (verb >= Verb::remove && is_body(fields.request)) return asks_for_it(fields.request);
  return !query_values(uri, "dryRun").empty() ||
         (verb == Verb::create && asks_for_it(child(fields.request, "deleteOptions")));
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

void read_returned(const Fields& fields, const Event& event, EventBatch& batch, std::vector<Returned>& out) {
  const std::string_view kind = text_of(child(fields.response, "kind"));
  if (event.verb == Verb::remove_collection) {
    for_each_item(child(fields.response, "items"),
                  [&](element item) { out.push_back(read_object(item, true, batch)); });
  } else if (kind == "Status") {
    // An error's details may be about another object, such as a namespace that is missing.
    const Field details = event.code < 400 ? child(fields.response, "details") : std::nullopt;
    out.push_back(
        {.name = batch.copy(text_of(child(details, "name"))), .uid = batch.copy(text_of(child(details, "uid")))});
  } else if (child(fields.response, "metadata") && kind != "Table") {
    out.push_back(read_object(fields.response, kind != "Scale" && kind != "PartialObjectMetadata", batch));
  } else if (event.name.empty() && event.has_request_body) {
    out.push_back({.name = batch.copy(text_of(child(child(fields.request, "metadata"), "name")))});
  }
}

}  // namespace

struct EventParser::State {
  struct Known {
    std::shared_ptr<const Caller> caller;
    uint64_t held_by = 0;  // the batch that last took a reference
  };

  const Caller* caller_of(const Fields& fields, std::string_view cluster, EventBatch& batch) {
    std::string_view address;
    for_each_item(fields.addresses, [&](element item) { address = text_of(item); });
    signature.clear();
    signature.add(cluster);
    for (const Field* user : {&fields.user, &fields.impersonated})
      *user ? signature.add_json(**user) : signature.add("", '-');
    signature.add(text_of(fields.agent));
    signature.add(address);

    const std::string_view key = signature.view();
    auto known = callers.find(key);
    if (known == callers.end()) {
      if (callers.size() == max_remembered_callers) callers.clear();
      const auto value_of = [](const Field& field) { return field && field->is_object() ? to_value(*field) : Value(); };
      auto caller = make_caller({.cluster = std::string(cluster),
                                 .user = value_of(fields.user),
                                 .impersonated = value_of(fields.impersonated),
                                 .agent = std::string(text_of(fields.agent)),
                                 .address = std::string(address)});
      known = callers.emplace(key, Known{std::move(caller)}).first;
    }
    if (std::exchange(known->second.held_by, batch.id()) != batch.id()) batch.hold(known->second.caller);
    return known->second.caller.get();
  }

  void read_write(const Fields& fields, Event& event, EventBatch& batch) {
    const std::string_view uri = text_of(fields.uri);
    event.dry_run = is_dry_run(event.verb, uri, fields);
    event.base_version = batch.copy(text_of(child(fields.object, "resourceVersion")));
    event.authorization = batch.copy(text_of(child(fields.annotations, "authorization.k8s.io/reason")));
    if (const auto managers = query_values(uri, "fieldManager"); !managers.empty()) {
      event.field_manager = batch.copy(managers.front());
    }
    if (event.subresource == "token") {
      event.issued_credential =
          batch.copy(text_of(child(fields.annotations, "authentication.kubernetes.io/issued-credential-id")));
    }
    returned.clear();
    read_returned(fields, event, batch, returned);
    event.returned = batch.copy(returned);
  }

  simdjson::dom::parser parser;
  Signature signature;
  absl::flat_hash_map<std::string, Known, QuickHash, std::equal_to<>> callers;
  std::vector<Returned> returned;
};

EventParser::EventParser() : state_(std::make_unique<State>()) {}
EventParser::~EventParser() = default;

EventParser::Result EventParser::add(element root, std::string_view text, std::string_view cluster, EventBatch& batch) {
  const Fields fields(root);
  if (text_of(fields.audit_id).empty() || text_of(fields.verb).empty()) return Result::not_an_event;
  const auto time = fields.time();
  if (!time) return Result::no_time;

  Event& event = batch.events.emplace_back();
  event.text = text;
  event.caller = state_->caller_of(fields, cluster, batch);
  event.time = *time;
  event.audit_id = batch.copy(text_of(fields.audit_id));
  event.stage = parse_stage(text_of(fields.stage));
  event.verb = parse_verb(text_of(fields.verb));
  event.code = static_cast<int>(std::clamp<int64_t>(integer_of(child(fields.status, "code")), 0, 999));
  event.refused = is_refusal(event.code, fields);
  event.has_request_body = is_body(fields.request);
  event.has_response_body = is_body(fields.response);
  read_object_ref(fields.object, event, batch);
  if (is_write(event.verb)) state_->read_write(fields, event, batch);
  return Result::added;
}

void EventParser::add_stored(std::string_view text, std::string_view cluster, EventBatch& batch) {
  element root;
  if (state_->parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS ||
      add(root, text, cluster, batch) != Result::added) {
    throw Error("the archive holds a damaged event; run `kubewitness verify`");
  }
}

}  // namespace kw
