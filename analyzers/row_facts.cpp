#include "analyzers/row_facts.hpp"

#include <cstring>

#include "analyzers/identity/resolver.hpp"
#include "analyzers/records.hpp"
#include "analyzers/requests.hpp"

namespace kw::analyzers {
namespace {

// A collision between look-ups only costs a needless second judging.
int64_t lookup_key(std::initializer_list<std::string_view> parts) {
  uint64_t hash = 0;
  for (const std::string_view part : parts) hash = quick_hash(part, hash);
  return static_cast<int64_t>(hash);
}

}  // namespace

int64_t object_lookup(const ObjectKey& key) {
  return lookup_key({key.cluster, key.group, key.resource, key.ns, key.name});
}

int64_t resource_lookup(const ObjectKey& key) { return lookup_key({key.cluster, key.group, key.resource}); }

int64_t grants_lookup(std::string_view cluster, std::string_view username) { return lookup_key({cluster, username}); }

RowFacts::RowFacts(History& history, const Identities& identities, const Row& row)
    : RowFacts(history, identities, row, history.past().object(row.object), history.past().actor(row.actor)) {}

RowFacts::RowFacts(History& history, const Identities& identities, Row row, ObjectKey key, Actor actor)
    : history_(history),
      identities_(identities),
      row_(std::move(row)),
      key_(std::move(key)),
      actor_(std::move(actor)) {}

rules::Target RowFacts::target() const {
  const rules::Target target = target_of(row_, key_, standing_of(actor_));
  return missed_ ? missed_write_target(target) : target;
}

const Revision& RowFacts::revision() {
  if (!revision_) revision_ = history_.revision(row_);
  return *revision_;
}

void RowFacts::turn_to_missed_writes() {
  revision_ = Revision{.before = revision().last_known, .after = revision().before};
  changes_.reset();
  missed_ = true;
}

std::optional<Value> RowFacts::object() {
  if (missed_) return revision().after;
  if (row_.is_delete()) return Value();
  // Many rules never ask for the old object, which may lie in another block.
  return row_.shown == Shown::object ? history_.write(row_).result() : revision().after;
}

std::optional<Value> RowFacts::old_object() { return revision().before; }

std::optional<Value> RowFacts::changes() {
  if (changes_) return changes_;
  if (const auto changes = revision().changes()) changes_ = to_value(*changes);
  return changes_;
}

Value RowFacts::event() {
  const Value event = history_.event(row_);
  return missed_ ? event.without("user").without("impersonatedUser").without("requestObject") : event;
}

Value RowFacts::actor() { return missed_ ? Value() : actor_.record; }

Value RowFacts::granted_by() { return missed_ ? Value() : analyzers::granted_by(event()); }

Value RowFacts::last_set_by(std::string_view pointer) {
  if (!setters_) setters_.emplace(history_, row_);
  const Setter setter = setters_->of(pointer);
  lookups_.push_back({object_lookup(key_), setter.searched_back_to});
  if (setter.row) {
    return Value::map({{"actor", history_.past().actor(setter.row->actor).record},
                       {"manager", setter.manager},
                       {"origin", name_of(setter.row->origin)}});
  }
  if (!identities_.is_controller_manager(setter.manager)) return {};
  return Value::map({{"actor", nullptr}, {"manager", setter.manager}, {"origin", name_of(Origin::controller)}});
}

List RowFacts::live_objects(const ObjectKey& pattern) {
  lookups_.push_back({pattern.name.empty() ? resource_lookup(pattern) : object_lookup(pattern)});
  List objects;
  for (const ObjectId id : history_.past().find_objects(pattern)) {
    if (Value object = history_.look_up(id, row_.time); !object.is_null()) objects.push_back(std::move(object));
  }
  return objects;
}

Value RowFacts::get(std::string_view group, std::string_view resource, std::string_view ns, std::string_view name) {
  if (name.empty()) return {};
  const List found =
      live_objects({key_.cluster, std::string(group), std::string(resource), std::string(ns), std::string(name)});
  return found.empty() ? Value() : found.front();
}

List RowFacts::list(std::string_view group, std::string_view resource, std::string_view ns) {
  return live_objects({key_.cluster, std::string(group), std::string(resource), std::string(ns), ""});
}

List RowFacts::grants_used() {
  if (missed_) return {};
  const std::string_view username = actor_.record[actor_.record.find("as") != nullptr ? "as" : "name"].as_string();
  lookups_.push_back({grants_lookup(key_.cluster, username)});
  List grants;
  for (const std::string& reason : history_.past().grants(key_.cluster, username, row_.time)) {
    if (Value grant = parse_grant(reason); !grant.is_null()) grants.push_back(std::move(grant));
  }
  return grants;
}

// Marks decide verdicts, and their keys hold callers' text, so the hash must be one that they cannot collide.
int64_t RowFacts::mark_key(std::string_view key) const {
  int64_t number = 0;
  std::memcpy(&number, digest({key_.cluster, key}).data(), sizeof number);
  return number;
}

void RowFacts::mark(std::string_view key) { marks_.push_back(mark_key(key)); }

int64_t RowFacts::count_marks(std::string_view key, Duration within, int64_t limit) {
  const int64_t mark = mark_key(key);
  const Time since = row_.time - std::min(within, latest_time);
  const int64_t count = history_.past().count_marks(mark, since, {row_.time, row_.tie}, limit);
  lookups_.push_back({count == limit ? saturated_lookup(mark) : mark, since});
  return count;
}

}  // namespace kw::analyzers
