#include "analyzers/admission/request.hpp"

#include <algorithm>

#include "analyzers/admission/manifests.hpp"
#include "core/text.hpp"

namespace kw::admission {
namespace {

using rules::Operation;

std::string_view operation_of(const rules::Target& target) {
  if (std::ranges::count(connect_subresources, target.subresource) > 0) return "CONNECT";
  switch (target.verb) {
    case Verb::create:
      return "CREATE";  // also for an eviction or a binding, whatever it does to its pod
    case Verb::update:
    case Verb::patch:
      return target.operation == Operation::create ? "CREATE" : "UPDATE";
    case Verb::remove:
    case Verb::remove_collection:
      return "DELETE";
    default:
      return "";
  }
}

// As Go's `omitempty` writes it.
Value without_empty(Members members) {
  std::erase_if(members, [](const Member& member) {
    const Value& value = member.value;
    return value.is_null() || value == "" || value == Value::list({}) || value == Value::map({});
  });
  return Value::map(std::move(members));
}

std::optional<Value> scale_of(const std::optional<Value>& parent) {
  if (!parent) return std::nullopt;
  const Value& metadata = (*parent)["metadata"];
  const int64_t replicas = (*parent)["spec"]["replicas"].as_int();
  Members identity;
  for (const char* key : {"creationTimestamp", "name", "namespace", "resourceVersion", "uid"}) {
    identity.push_back({key, metadata[key]});
  }
  return Value::map({{"apiVersion", "autoscaling/v1"},
                     {"kind", "Scale"},
                     {"metadata", without_empty(std::move(identity))},
                     {"spec", without_empty({{"replicas", replicas != 0 ? Value(replicas) : Value()}})},
                     {"status", Value::map({{"replicas", (*parent)["status"]["replicas"].as_int()}})}});
}

// A stream's options are in its query.
std::optional<Value> connect_options(std::string_view subresource, std::string_view uri) {
  if (subresource == "proxy") return std::nullopt;
  const char* kind = subresource == "exec"     ? "PodExecOptions"
                     : subresource == "attach" ? "PodAttachOptions"
                                               : "PodPortForwardOptions";
  const auto containers = query_values(uri, "container");
  Members options = {{"apiVersion", "v1"},
                     {"kind", kind},
                     {"command", Value::strings(query_values(uri, "command"))},
                     {"container", containers.empty() ? "" : containers.front()}};
  for (const char* flag : {"stdin", "stdout", "stderr", "tty"}) {
    const auto values = query_values(uri, flag);
    if (!values.empty() && values.front() != "false" && values.front() != "0") options.push_back({flag, true});
  }
  return without_empty(std::move(options));
}

// The object that a response holds, or else the one that a create or update sent.
std::optional<Value> body_of(const Value& event, Verb verb) {
  const Value& response = event["responseObject"];
  if (response.is_map() && response["kind"] != "Status") return response;
  const Value& sent = event["requestObject"];
  return sent.is_map() && verb != Verb::patch ? std::optional(sent) : std::nullopt;
}

Value kind_of(const Value& body, const Value& fallback) {
  if (!body["kind"].is_string()) return fallback;
  const auto [group, version] = split_api_version(body["apiVersion"].as_string());
  return Value::map({{"group", group}, {"kind", body["kind"]}, {"version", version}});
}

}  // namespace

const cel::Environment& policy_environment() {
  static const cel::Environment environment = [] {
    cel::Environment made;
    for (const char* name : {"object", "oldObject", "request", "namespaceObject", "params", "authorizer"}) {
      made.declare(name);  // in the order of Variable
    }
    // The authorizer is always unknown, so its methods only have to compile.
    const auto never = [](cel::Context&, cel::Arguments) { return cel::Result::error("only authorizer has this"); };
    for (const char* name : {"allowed", "reason", "errored", "error"}) made.add({name, 1, true, never});
    for (const char* name :
         {"path", "group", "resource", "subresource", "namespace", "name", "check", "fieldSelector", "labelSelector"}) {
      made.add({name, 2, true, never});
    }
    made.add({"serviceAccount", 3, true, never});
    return made;
  }();
  return environment;
}

Request::Request(rules::Context& logged) : logged_(logged), operation_(operation_of(logged.target())) {}

Request& Request::of(rules::Context& logged) {
  std::shared_ptr<void>& shared = logged.scratch(&policy_environment());
  if (shared == nullptr) shared = std::make_shared<Request>(logged);
  return *static_cast<Request*>(shared.get());
}

bool Request::lacks_defaults() { return target().verb == Verb::patch && !body_of(logged_.event(), Verb::patch); }

cel::Result Request::fetch(cel::Slot slot) {
  switch (slot) {
    case object:
      if (auto found = fetch_object()) return std::move(*found);
      return cel::Result::unknown("the log does not show the object");
    case old_object:
      if (auto found = fetch_old_object()) return std::move(*found);
      return cel::Result::unknown("the log does not show the old object");
    case attributes:
      return fetch_attributes();
    case namespace_object:
      return fetch_namespace();
    default:
      return cel::Result::unknown("the authorizer's answers cannot be replayed");
  }
}

std::optional<Value> Request::fetch_object() {
  if (operation_ == "DELETE") return Value();
  if (operation_ == "CONNECT") return connect_options(target().subresource, logged_.event()["requestURI"].as_string());
  // These send an object of another kind than the one that they edit, or edit nothing that has a history.
  const bool own_body = target().operation == Operation::none || target().subresource == "scale" ||
                        (operation_ == "CREATE" && !target().subresource.empty());
  if (!own_body) return logged_.object();
  const std::optional<Value> body = body_of(logged_.event(), target().verb);
  return !body && target().subresource == "scale" ? scale_of(logged_.object()) : body;
}

std::optional<Value> Request::fetch_old_object() {
  if (operation_ == "CREATE" || operation_ == "CONNECT") return Value();
  return target().subresource == "scale" ? scale_of(logged_.old_object()) : logged_.old_object();
}

cel::Result Request::fetch_namespace() {
  if (target().ns.empty()) return Value();
  Value found = logged_.facts().get("", "namespaces", "", target().ns);
  if (!found.is_null()) return found;
  return cel::Result::unknown("the log does not show the namespace");
}

Value Request::fetch_attributes() {
  const Value& logged = logged_.request();
  const Value kind = kind_of(get(operation_ == "DELETE" ? old_object : object).value, logged["kind"]);
  const char* options = operation_ == "CREATE"   ? "CreateOptions"
                        : operation_ == "UPDATE" ? "UpdateOptions"
                                                 : "DeleteOptions";
  const Value fields = without_empty({{"dryRun", logged["dryRun"]},
                                      {"kind", kind},
                                      {"name", target().name},
                                      {"namespace", is_on_a_namespace() ? target().name : target().ns},
                                      {"operation", operation_},
                                      {"requestKind", kind},
                                      {"requestResource", logged["resource"]},
                                      {"requestSubResource", target().subresource},
                                      {"resource", logged["resource"]},
                                      {"subResource", target().subresource},
                                      {"userInfo", without_empty(logged["userInfo"].members())}});
  if (operation_ == "CONNECT") return fields.with("options", nullptr);
  // A delete's body is its options.
  const Value sent = operation_ == "DELETE" ? logged_.event()["requestObject"] : Value();
  return fields.with("options", sent.with("apiVersion", "meta.k8s.io/v1").with("kind", options));
}

}  // namespace kw::admission
