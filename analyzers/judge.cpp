#include "analyzers/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/records.hpp"
#include "analyzers/requests.hpp"
#include "analyzers/row_facts.hpp"
#include "core/json.hpp"

namespace kw::analyzers {
namespace {

constexpr size_t id_bytes = 10;

// Both stages of a long request may be logged, or only one. The earlier one is judged.
bool repeats_earlier_stage(RowFacts& facts) {
  const Value event = facts.event();
  const std::string request = fmt::format("stage {} {} {}", to_json(event["auditID"]), to_json(event["requestURI"]),
                                          to_json(event["requestReceivedTimestamp"]));
  facts.mark(request);
  return facts.count_marks(request, latest_time, 1) > 0;
}

class Recorder {
 public:
  Recorder(History& history, const Row& row) : history_(history), row_(row) {}

  void add(const rules::Verdict& verdict, RowFacts& facts) {
    for (const rules::Unevaluated& skipped : verdict.unevaluated) {
      judgement.unevaluated.push_back({skipped.rule, skipped.reason, skipped.error});
    }
    if (verdict.findings.empty()) return;
    const bool missed = !facts.target().origin;
    Value record = edit_record(history_, row_, facts.revision());
    if (missed) record = without_actor(record, gap);
    const std::string event = content_digest(history_.event(row_));
    for (const rules::Finding& finding : verdict.findings) {
      Members members = record.members();
      members.insert(members.end(), {{"id", new_id(event, facts.key(), finding, missed)},
                                     {"message", finding.message},
                                     {"path", finding.path},
                                     {"rule", finding.rule},
                                     {"severity", name_of(finding.severity)}});
      if (finding.provisional || missed) members.push_back({"provisional", true});
      judgement.violations.push_back(Value::map(std::move(members)));
    }
  }

  Judgement judgement;
  std::string gap;

 private:
  // The same after reanalysis, so that triage holds. Further findings of a rule at one path get ids in their order.
  std::string new_id(std::string_view event, const ObjectKey& key, const rules::Finding& finding, bool missed) {
    std::string id = digest({key.cluster, event, key.group, key.resource, key.ns, key.name, finding.rule, finding.path,
                             missed ? "missed" : ""});
    while (!ids_.insert(id).second) id = digest({id});
    return to_hex(id.substr(0, id_bytes));
  }

  History& history_;
  const Row& row_;
  std::set<std::string> ids_;
};

// After a controller's write that no rule compared with the old object, only a gap in versions is worth a look.
bool may_follow_missed_write(const Row& row, const RowFacts& facts) {
  if (row.effect == Effect::none || row.shown != Shown::object || row.previous == 0 || row.is_create()) return false;
  return row.gap ||
         (row.outcome == Outcome::applied && (row.origin != Origin::controller || facts.has_opened_revision()));
}

}  // namespace

bool needs_judging(const rules::Rules& rules, const Row& row, const rules::Target& target) {
  if (row.kind == RowKind::baseline) return false;
  return rules.watches(target) || (row.gap && rules.watches(missed_write_target(target)));
}

Judgement judge(const rules::Rules& rules, History& history, const Identities& identities, const Row& row) {
  RowFacts facts(history, identities, row);
  const rules::Target target = facts.target();
  if (!needs_judging(rules, row, target)) return {};

  Recorder recorder(history, row);
  if (rules.watches(target) && !(is_long_running(row.verb, row.subresource) && repeats_earlier_stage(facts))) {
    recorder.add(rules.evaluate(target, facts), facts);
  }
  if (may_follow_missed_write(row, facts) && rules.watches(missed_write_target(target)) &&
      !facts.revision().missed_changes().empty()) {
    recorder.gap = facts.revision().gap;
    facts.turn_to_missed_writes();
    recorder.add(rules.evaluate(facts.target(), facts), facts);
  }

  Judgement judgement = std::move(recorder.judgement);
  judgement.lookups = facts.lookups();
  const std::set<int64_t> marks(facts.marks().begin(), facts.marks().end());
  judgement.marks.assign(marks.begin(), marks.end());
  return judgement;
}

}  // namespace kw::analyzers
