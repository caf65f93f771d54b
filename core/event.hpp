#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "core/value.hpp"

namespace kw {

enum class Stage : uint8_t { received, started, complete, panic };

// The store keeps these numbers: append, never reorder.
// `baseline` is no request: it marks an object's known state, kept as an event with that object as its response.
enum class Verb : uint8_t { other, get, list, watch, create, update, patch, remove, remove_collection, baseline };

Verb parse_verb(std::string_view name);
std::string_view name_of(Verb verb);
constexpr bool is_write(Verb verb) { return verb >= Verb::create; }

// The part of an event that says who called and with what. Events with the same one share an instance.
struct Caller {
  std::string cluster;
  Value user;          // {"username", "uid", "groups", "extra"}, as logged
  Value impersonated;  // the same, or null
  std::string agent;
  std::string address;  // the last of sourceIPs: the only one that the caller cannot choose
  std::string key;      // all of the above as JSON: equal keys mean equal callers

  std::string_view username() const { return user["username"].as_string(); }
};

std::shared_ptr<const Caller> make_caller(Caller fields);  // fills in `key`
std::shared_ptr<const Caller> parse_caller(std::string_view key);

// What a response says of one stored object.
struct Returned {
  std::string_view ns;
  std::string_view name;
  std::string_view uid;
  std::string_view version;  // resourceVersion
  int64_t generation = 0;
  bool whole = false;     // the body is the object itself, not a Status, Scale or Table
  bool deleting = false;  // it has a deletionTimestamp
  bool held = false;      // finalizers or a grace period keep it in place
};

// The fields of an audit event that are needed for every one of them; `text` has the rest.
// Views point into the EventBatch that holds it.
struct Event {
  std::string_view text;  // the whole event: one line of JSON, redacted
  const Caller* caller = nullptr;
  Time time = 0;  // of this stage
  std::string_view audit_id;
  uint16_t id_key = 0;  // audit_id_key()
  Stage stage = Stage::complete;
  Verb verb = Verb::other;
  int code = 0;  // 0 where the event has no status

  // From objectRef; all empty for a non-resource request. A Namespace has no `ns`.
  std::string_view group, version, resource, subresource, ns, name;

  bool has_request_body = false;
  bool has_response_body = false;
  bool refused = false;  // 401, 403, or stopped by an admission webhook or policy

  // Filled for writes only.
  bool dry_run = false;
  std::string_view base_version;       // the resourceVersion that the request started from, if it names one
  std::string_view authorization;      // the authorizer's reason
  std::string_view field_manager;      // the query parameter, if sent
  std::string_view issued_credential;  // the credential-id of a token that this request minted
  std::span<const Returned> returned;  // several for a deletecollection

  // A 401 ends at ResponseStarted.
  bool is_final() const { return stage >= Stage::complete || (stage == Stage::started && code == 401); }
};

// Events, and the memory that they point into.
class EventBatch {
 public:
  EventBatch();

  std::vector<Event> events;

  // Unique in this process, and never 0.
  uint64_t id() const { return id_; }
  // Keeps `owner` alive as long as this batch.
  void hold(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }
  std::string_view copy(std::string_view text) {
    if (text.size() > room_.size()) make_room(text.size());
    const std::string_view kept(room_.data(), text.copy(room_.data(), text.size()));
    room_ = room_.subspan(text.size());
    return kept;
  }
  std::span<const Returned> copy(std::span<const Returned> returned);

 private:
  void make_room(size_t bytes);

  uint64_t id_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> arena_;
  std::span<char> room_;  // in the arena, for the next texts
};

// A stored event as `audit.k8s.io/v1` text: webhook items lack `kind` and `apiVersion`, which this adds.
std::string with_type_fields(std::string_view event_text);

// An event's identity: a digest of its content that ignores key order, escapes, `kind` and `apiVersion`.
std::string content_digest(const Value& event);

}  // namespace kw
