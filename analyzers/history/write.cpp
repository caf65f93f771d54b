#include "analyzers/history/write.hpp"

#include "analyzers/history/diff.hpp"
#include "analyzers/history/patch.hpp"
#include "analyzers/identity/identities.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"

namespace kw::analyzers {
namespace {

// The apiserver moves a Secret's stringData into data. Redaction gives a value the same mark in both.
Value with_string_data_stored(const Value& object) {
  if (object["kind"].as_string() != "Secret" || !object["stringData"].is_map()) return object;
  const Value moved = Value::map({{"data", object["stringData"]}, {"stringData", nullptr}});
  return apply_patch(object, moved, PatchType::merge).value_or(object);
}

}  // namespace

Write::Write(Row row, Value event) : row_(std::move(row)), event_(std::move(event)) {
  const std::string_view uri = event_["requestURI"].as_string();
  const auto managers = query_values(uri, "fieldManager");
  manager_ =
      managers.empty() || managers.front().empty() ? client_name(event_["userAgent"].as_string()) : managers.front();
  forced_ = !query_values(uri, "force").empty();
}

bool Write::is_apply() const {
  return row_.verb == Verb::patch && possible_types(request(), "", forced_).front() == PatchType::apply;
}

std::optional<Value> Write::result() const {
  if (row_.shown != Shown::object) return std::nullopt;
  const Value& response = event_["responseObject"];
  if (row_.verb != Verb::remove_collection) return response;
  // The items of a built-in list lack their type.
  std::string_view kind = response["kind"].as_string();
  if (kind.ends_with("List")) kind.remove_suffix(4);
  const Value& item = response["items"].items().at(item_of(row_.id));
  return item.find("kind") != nullptr ? item : item.with("kind", kind).with("apiVersion", response["apiVersion"]);
}

std::optional<Value> Write::replay_patch(const Value& old) const {
  const std::optional<Value> target = result();
  std::optional<Value> nearest;
  size_t least = 0;
  for (const PatchType type : possible_types(request(), event_["objectRef"]["apiGroup"].as_string(), forced_)) {
    auto patched = apply_patch(old, request(), type, manager_);
    if (!target || (forced_ && patched)) return patched;
    if (!patched) continue;
    const size_t distance = diff(*patched, *target).size();
    if (!nearest || distance < least) {
      nearest = std::move(patched);
      least = distance;
    }
    if (least == 0) break;
  }
  return nearest;
}

// A custom resource may keep its replicas elsewhere, which the log does not show.
std::optional<Value> Write::replay_scale(const Value& old) const {
  std::optional<Value> scale = event_["responseObject"];
  if ((*scale)["kind"].as_string() != "Scale") {
    const Value current = Value::map({{"spec", Value::map({{"replicas", old["spec"]["replicas"]}})}});
    scale = row_.verb == Verb::patch ? replay_patch(current) : request();
  }
  if (!scale || !scale->is_map()) return std::nullopt;
  const Value replicas = (*scale)["spec"]["replicas"].as_int();  // a Scale leaves out 0
  if (replicas == old["spec"]["replicas"]) return old;
  Value scaled = with_pointer(old, "/spec/replicas", replicas);
  if (const int64_t generation = old["metadata"]["generation"].as_int()) {
    scaled = with_pointer(scaled, "/metadata/generation", generation + 1);
  }
  return row_.version == 0 ? scaled : with_pointer(scaled, "/metadata/resourceVersion", std::to_string(row_.version));
}

std::optional<Value> Write::replay(const Value& old) const {
  if (row_.subresource == "scale") return replay_scale(old);
  if (!request().is_map() && !request().is_list()) return std::nullopt;
  if (row_.subresource == "binding") return with_pointer(old, "/spec/nodeName", request()["target"]["name"]);
  if (row_.verb == Verb::create && !row_.subresource.empty()) return std::nullopt;

  const std::optional<Value> asked = row_.verb == Verb::patch ? replay_patch(old) : request();
  if (!asked) return std::nullopt;
  // Where an object has a status subresource, each endpoint ignores the other's part. Only /status is known to be one.
  if (row_.subresource != "status") return with_string_data_stored(*asked);
  return old.with("metadata", (*asked)["metadata"]).with("status", (*asked)["status"]);
}

}  // namespace kw::analyzers
