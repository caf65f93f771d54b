#include "analyzers/history/history.hpp"

#include <algorithm>

#include "analyzers/history/timeline.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::analyzers {
namespace {

// A state is worked out through at most this many writes that do not show it.
constexpr size_t max_replayed_writes = 64;

bool is_same_object(const Row& row, const Row& previous) {
  if (row.uid != 0 && previous.uid != 0) return row.uid == previous.uid;
  return previous.effect != Effect::removed || row.effect != Effect::none;
}

}  // namespace

std::optional<Changes> Revision::changes() const {
  return before && after ? std::optional(diff(*before, *after)) : std::nullopt;
}

Changes Revision::missed_changes() const {
  return !last_known.is_null() && before ? diff(last_known, *before) : Changes();
}

Value History::event(const Row& row) {
  // A baseline may be one of several that pruning made of one event.
  const RowId key = row.kind == RowKind::baseline ? row.id : row_id(seq_of(row.id));
  if (const Value* cached = events_.find(key)) return *cached;
  const std::string text = past_.event_text(row.id);
  return events_.put(key, parse_json_lazily(text), text.size());
}

State History::state_after(const Row& row) {
  std::vector<Row> chain = {row};
  while (chain.back().shown != Shown::object && !chain.back().is_create() && chain.size() < max_replayed_writes) {
    auto previous = past_.row(chain.back().previous);
    if (!previous || !is_same_object(chain.back(), *previous)) break;
    chain.push_back(std::move(*previous));
  }
  std::ranges::reverse(chain);
  State state;
  for (const Row& step : chain) {
    const bool replaces_all = step.is_create() || (step.verb == Verb::update && step.subresource.empty());
    const bool can_replay = step.shown == Shown::request && (state.object || replaces_all);
    std::optional<Value> replayed = can_replay ? write(step).replay(state.object.value_or(Value())) : std::nullopt;
    if (step.shown == Shown::object) {
      state = {.object = write(step).result(), .exact = true};
    } else if (replayed) {
      state = {.object = std::move(replayed), .stale = state.stale && !replaces_all};
    } else {
      state.stale = true;
    }
    state.gone = step.effect == Effect::removed;
  }
  return state;
}

State History::state_before(const Row& row) {
  const auto previous = past_.row(row.previous);
  if (!previous || !is_same_object(row, *previous)) return {};
  State state = state_after(*previous);
  // The state of a deleted namesake says nothing of this object.
  const std::string_view uid = state.object ? (*state.object)["metadata"]["uid"].as_string() : "";
  if (row.uid != 0 && !uid.empty() && uid_hash(uid) != row.uid) return {};
  state.stale |= row.version > 0 && row.version < previous->version;
  return state;
}

State History::state_at(ObjectId object, Time time) {
  const auto row = revision_at(past_, object, time);
  return row ? state_after(*row) : State();
}

Value History::look_up(ObjectId object, Time time) {
  if (const Latest* latest = latest_.find(object); latest != nullptr && time >= latest->since) return latest->object;
  const State state = state_at(object, time);
  Value found =
      state.object && !state.gone ? with_pointer(*state.object, "/metadata/managedFields", std::nullopt) : Value();
  const std::vector<Row> newest = past_.revisions({.object = object});
  if (!newest.empty() && newest.front().time <= time) {
    // Printing it also builds all of it, so it lets go of the rest of its event.
    latest_.put(object, {newest.front().time, found}, sizeof(Latest) + to_json(found).size());
  }
  return found;
}

Revision History::deletion(const Write& write, const State& last) {
  const Row& row = write.row();
  Revision revision{.after = Value()};
  const auto returned = write.result();
  if (!returned) {
    if (!last.stale) revision.before = last.object;
    return revision;
  }
  if (row.verb == Verb::remove && row.effect == Effect::stored) revision.after = returned;
  // The response is the object as it was, but for what deleting it sets.
  Value before = *returned;
  const bool known = last.object && (*last.object)["apiVersion"] == before["apiVersion"];
  for (const char* path :
       {"/metadata/deletionTimestamp", "/metadata/deletionGracePeriodSeconds", "/metadata/finalizers", "/status"}) {
    const Value* was = known ? find_pointer(*last.object, path) : nullptr;
    if (row.verb == Verb::remove && (known || std::string_view(path).starts_with("/metadata/deletion"))) {
      before = with_pointer(before, path, was != nullptr ? std::optional(*was) : std::nullopt);
    }
  }
  revision.before = before;
  if (known && last.exact && row.effect != Effect::none && !diff(*last.object, before).empty()) {
    revision.gap = "the deleted object differs from its last known state";
    revision.last_known = *last.object;
  }
  return revision;
}

Revision History::revision(const Row& row) {
  if (row.kind == RowKind::request) return {};
  if (row.is_delete()) return deletion(write(row), state_before(row));
  if (row.shown == Shown::nothing) return {.before = row.is_create() ? std::optional(Value()) : std::nullopt};

  const Write request = write(row);
  const std::optional<Value> result = request.result();
  if (row.kind == RowKind::baseline) return {.after = result};
  if (row.is_create()) return {.before = Value(), .after = result ? result : request.replay(Value())};
  if (row.outcome == Outcome::no_op && result && !row.gap) return {.before = result, .after = result};

  const State last = state_before(row);
  if (last.object && result) {
    auto [before, gap] = attribute(last, *result, request);
    if (row.outcome == Outcome::no_op) before = *result;
    const bool comparable = !gap.empty() && (*last.object)["apiVersion"] == (*result)["apiVersion"];
    return {std::move(before), result, std::move(gap), comparable ? *last.object : Value()};
  }
  if (last.object && !last.stale) {
    // An update that started from another version holds other people's changes too.
    const bool other_base =
        row.verb == Verb::update && row.subresource != "scale" && row.base_version > 0 && last.exact &&
        (*last.object)["metadata"]["resourceVersion"].as_string() != std::to_string(row.base_version);
    return {.before = other_base ? std::nullopt : last.object, .after = request.replay(*last.object)};
  }
  const bool holds_all = row.subresource.empty() && (row.verb == Verb::update || request.is_apply());
  return {.before = row.outcome == Outcome::no_op ? result : std::nullopt,
          .after = result      ? result
                   : holds_all ? request.replay(Value())
                               : std::nullopt};
}

}  // namespace kw::analyzers
