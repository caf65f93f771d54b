#include "analyzers/analyzer.hpp"

#include <algorithm>
#include <set>

#include "analyzers/judge.hpp"
#include "analyzers/requests.hpp"
#include "analyzers/row_facts.hpp"

namespace kw::analyzers {
namespace {

// An unambiguous key of the parts, in `buffer`.
const std::string& join(std::string& buffer, std::initializer_list<std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size() + 1;
  buffer.resize(size);
  char* at = buffer.data();
  for (const std::string_view part : parts) {
    at = std::copy(part.begin(), part.end(), at);
    *at++ = '\xff';  // never part of UTF-8
  }
  return buffer;
}

}  // namespace

Analyzer::Analyzer(Ledger& ledger, const Identities& identities)
    : ledger_(ledger), resolver_(ledger, identities), timelines_(ledger), history_(ledger) {}

AnalysisCounts Analyzer::add(Seq first, std::span<const Event> events, const rules::Rules& rules) {
  rules_ = &rules;
  first_new_ = first;
  batch_callers_.clear();
  // Tokens and shells come first, and edits in time order, so that little of this batch is judged twice.
  for (const Event& event : events) {
    if (!event.subresource.empty()) note_access(event);
  }
  std::vector<std::tuple<Time, size_t, BatchCaller*>> edits;
  for (size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    BatchCaller& caller = batch_caller(*event.caller);
    caller.span.first = std::min(caller.span.first, event.time);
    caller.span.last = std::max(caller.span.last, event.time);
    ++caller.events;
    if (is_edit(event)) {
      edits.emplace_back(event.time, i, &caller);
    } else if (is_judged_stage(event)) {
      index_request(first + static_cast<Seq>(i), event, resolve(event, caller.span.id));
    }
  }
  std::ranges::sort(edits);
  for (const auto& [time, i, caller] : edits) {
    const Event& event = events[i];
    if (!event.refused && std::exchange(caller->grant, event.authorization) != event.authorization) note_grant(event);
    add_rows(first + static_cast<Seq>(i), event, resolve(event, caller->span.id));
  }
  timelines_.flush();
  for (const auto& [caller, seen] : batch_callers_) ledger_.count_events(seen.span, seen.events);
  judge_pending();
  return std::exchange(counts_, {});
}

Analyzer::BatchCaller& Analyzer::batch_caller(const Caller& caller) {
  BatchCaller& known = batch_callers_[&caller];
  if (known.span.id == 0) known.span.id = caller_ids_.get(caller.key, [&] { return ledger_.add_caller(caller); });
  return known;
}

void Analyzer::note_access(const Event& event) {
  std::optional<Access> access = access_of(event);
  if (!access) return;
  access->caller = batch_caller(*event.caller).span.id;
  // Nodes mint nearly all tokens. No later event can show that a person was behind a node's credential.
  const bool is_settled =
      resolver_.identities().kind_of(event.caller->user) == UserKind::component &&
      resolver_.resolve(access->caller, *event.caller, event.time).actor.origin == Origin::controller;
  if (is_settled || !ledger_.add_access(*access)) return;
  resolver_.forget();
  reattribute(*access);
}

void Analyzer::note_grant(const Event& event) {
  if (event.authorization.empty()) return;
  const Caller& caller = *event.caller;
  const std::string_view username =
      (caller.impersonated.is_null() ? caller.user : caller.impersonated)["username"].as_string();
  Time& first =
      grant_times_.get(join(scratch_, {caller.cluster, username, event.authorization}), [] { return latest_time; });
  if (event.time >= first) return;
  first = event.time;
  if (ledger_.add_grant(caller.cluster, username, event.authorization, event.time)) {
    overturn(grants_lookup(caller.cluster, username), event.time);
  }
}

Resolver::Resolved& Analyzer::resolve(const Event& event, CallerId caller) {
  return resolver_.resolve(caller, *event.caller, event.time, event.field_manager);
}

void Analyzer::index_request(Seq seq, const Event& event, Resolver::Resolved& resolved) {
  if (rules_->watches(target_of(event, resolved.actor.origin, resolved.standing))) add_rows(seq, event, resolved);
}

void Analyzer::add_rows(Seq seq, const Event& event, Resolver::Resolved& resolved) {
  for (size_t item = 0; item < item_count(event); ++item) add_row(row_of(event, seq, item, key_), resolved, event.text);
}

void Analyzer::add_row(Row row, Resolver::Resolved& resolved, std::string_view text) {
  const Ledger::Added object = object_id(key_);
  row.object = object.id;
  row.actor = actor_id(resolved);
  row.origin = resolved.actor.origin;
  if (row.kind == RowKind::request || key_.name.empty()) {
    timelines_.add_unlinked(row);
  } else {
    for (const RowId affected : timelines_.add(row, object.is_new)) pending_[affected].reset();
    history_.forget(row.object);
    if (row.effect != Effect::none) object_changed(key_, row.time);
  }
  counts_.edits += row.kind == RowKind::edit ? 1 : 0;
  rules::Target target = target_of(row, key_, resolved.standing);
  if (row.shown == Shown::object) target.object_text = text;
  if (needs_judging(*rules_, row, target)) pending_.try_emplace(row.id, row);
}

Ledger::Added Analyzer::object_id(const ObjectKey& key) {
  join(scratch_, {key.cluster, key.group, key.resource, key.ns, key.name});
  if (const ObjectId* known = object_ids_.find(scratch_)) return {*known, false};
  const Ledger::Added added = ledger_.add_object(key);
  object_ids_.put(scratch_, added.id);
  return added;
}

ActorId Analyzer::actor_id(Resolver::Resolved& resolved) {
  if (resolved.id == 0) resolved.id = ledger_.add_actor(resolved.actor);
  return resolved.id;
}

// A token or shell that is logged late changes who was behind the requests made with it, and behind what those gave.
void Analyzer::reattribute(const Access& late) {
  std::vector<Access> accesses = {late};
  std::set<CallerId> followed;
  while (!accesses.empty()) {
    const Access access = std::move(accesses.back());
    accesses.pop_back();
    for (CallerSpan span : ledger_.callers_using(access)) {
      if (access.kind == Access::Kind::shell) {
        span = {span.id, std::max(span.first, access.opened), std::min(span.last, access.opened + shell_reach)};
      }
      if (span.first > span.last) continue;
      reattribute(span);
      if (!followed.insert(span.id).second) continue;
      for (Access& gained : ledger_.accesses_by(span.id)) accesses.push_back(std::move(gained));
    }
  }
}

void Analyzer::reattribute(const CallerSpan& span) {
  const auto caller = ledger_.caller(span.id);
  for (Row& row : ledger_.rows_of(span)) {
    Resolver::Resolved& resolved = resolver_.resolve(span.id, *caller, row.time);
    if (actor_id(resolved) == row.actor) continue;
    row.actor = resolved.id;
    row.origin = resolved.actor.origin;
    ledger_.update_row(row);
    pending_[row.id].reset();
    if (row.effect != Effect::none) object_changed(ledger_.object(row.object), row.time);
  }
  // Reads that no rule watched under the old origin have no row yet. A shell leaves a pod's own program a controller.
  const bool stays_controller = resolver_.identities().client_kind(caller->agent) == ClientKind::program &&
                                resolver_.resolve(span.id, *caller, span.last).actor.origin == Origin::controller;
  if (stays_controller) return;
  ledger_.for_each_event(span, [&](Seq seq, const Event& event) {
    if (seq >= first_new_ || is_edit(event) || !is_judged_stage(event) || ledger_.row(row_id(seq))) return;
    index_request(seq, event, resolve(event, span.id));
  });
  timelines_.flush();
}

void Analyzer::object_changed(const ObjectKey& key, Time time) {
  if (time > ledger_.latest_lookup()) return;
  overturn(object_lookup(key), time);
  overturn(resource_lookup(key), time);
}

void Analyzer::overturn(int64_t lookup, Time time) {
  for (const RowId row : ledger_.rows_that_looked_up(lookup, time)) pending_.try_emplace(row);
}

// In event time, because a verdict depends only on the marks of earlier ones.
void Analyzer::judge_pending() {
  std::map<std::tuple<Time, uint16_t, RowId>, Row> queue;
  while (!pending_.empty() || !queue.empty()) {
    for (auto& [id, row] : std::exchange(pending_, {})) {
      if (!row) row = ledger_.row(id);
      // The violations of a pruned event stay as they are, also where its row lives on as a baseline.
      if (row && row->kind != RowKind::baseline) queue.try_emplace({row->time, row->tie, id}, std::move(*row));
    }
    if (queue.empty()) break;
    const Row row = std::move(queue.extract(queue.begin()).mapped());
    const Judgement judgement = judge(*rules_, history_, resolver_.identities(), row);
    for (const UnevaluatedRule& skipped : judgement.unevaluated)
      ++(skipped.error ? counts_.rule_errors : counts_.unevaluated);

    const std::vector<int64_t> old_marks = ledger_.record(row, judgement);
    for (const int64_t mark : judgement.marks) {
      if (!std::ranges::binary_search(old_marks, mark)) overturn(mark, row.time);
    }
    for (const int64_t mark : old_marks) {
      if (std::ranges::binary_search(judgement.marks, mark)) continue;
      overturn(mark, row.time);
      overturn(saturated_lookup(mark), row.time);
    }
    pending_.erase(row.id);
  }
}

}  // namespace kw::analyzers
