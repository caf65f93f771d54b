#include "core/event.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "core/hash.hpp"
#include "core/json.hpp"

namespace kw {
namespace {

constexpr std::array<std::string_view, 10> verbs = {
    "other", "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "baseline"};

}  // namespace

Verb parse_verb(std::string_view name) {
  const auto* found = std::find(verbs.begin(), verbs.end(), name);
  return found == verbs.end() ? Verb::other : static_cast<Verb>(found - verbs.begin());
}

std::string_view name_of(Verb verb) { return verbs.at(static_cast<size_t>(verb)); }

std::shared_ptr<const Caller> make_caller(Caller fields) {
  fields.key = to_json(Value::map({{"address", fields.address},
                                   {"agent", fields.agent},
                                   {"cluster", fields.cluster},
                                   {"impersonated", fields.impersonated},
                                   {"user", fields.user}}));
  return std::make_shared<const Caller>(std::move(fields));
}

std::shared_ptr<const Caller> parse_caller(std::string_view key) {
  const Value fields = parse_json(key);
  return std::make_shared<const Caller>(Caller{.cluster = to_text(fields["cluster"]),
                                               .user = fields["user"],
                                               .impersonated = fields["impersonated"],
                                               .agent = to_text(fields["agent"]),
                                               .address = to_text(fields["address"]),
                                               .key = std::string(key)});
}

EventBatch::EventBatch() : arena_(std::make_unique<std::pmr::monotonic_buffer_resource>()) {
  static std::atomic<uint64_t> batches = 0;
  id_ = ++batches;
}

void EventBatch::make_room(size_t bytes) {
  // In step with the batch, since many hold one event.
  bytes += std::min<size_t>(256 * (events.size() + 1), 32 << 10);
  room_ = {static_cast<char*>(arena_->allocate(bytes, 1)), bytes};
}

std::span<const Returned> EventBatch::copy(std::span<const Returned> returned) {
  if (returned.empty()) return {};
  auto* kept = static_cast<Returned*>(arena_->allocate(returned.size_bytes(), alignof(Returned)));
  std::uninitialized_copy(returned.begin(), returned.end(), kept);
  return {kept, returned.size()};
}

std::string with_type_fields(std::string_view event_text) {
  constexpr std::string_view typed = R"({"kind":"Event","apiVersion":"audit.k8s.io/v1",)";
  if (event_text.starts_with(typed)) return std::string(event_text);
  const Value event = parse_json(event_text);
  if (event.find("kind") == nullptr && event.find("apiVersion") == nullptr) {
    return std::string(typed).append(event_text.substr(event_text.find('{') + 1));
  }
  return to_json(event.with("kind", "Event").with("apiVersion", "audit.k8s.io/v1"));
}

std::string content_digest(const Value& event) {
  return digest({to_json(event.without("kind").without("apiVersion"))});
}

}  // namespace kw
