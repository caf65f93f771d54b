#include "store/query/violations.hpp"

#include "analyzers/rules/rule_set.hpp"
#include "api/evidence/logbook.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/links.hpp"
#include "api/query/listing.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "store/query/requests.hpp"
#include "store/triage.hpp"

namespace kw::api {
namespace {

// Keeps the list quick on a cluster that logs no bodies, where nearly every write has such verdicts.
constexpr int64_t max_counted_unevaluated = 10'000;

const Fields fields = {"id",    "rule",    "severity", "message", "path",     "provisional",       "auditID",
                       "time",  "cluster", "verb",     "object",  "outcome",  "subresource",       "origin",
                       "actor", "code",    "changes",  "gap",     "reverted", "earlierViolations", "grantedBy",
                       "event", "triage"};

class ViolationCandidate final : public Candidate {
 public:
  ViolationCandidate(Session& session, const store::Violation& violation)
      : Candidate(fields), session_(session), violation_(violation) {}

 private:
  Value field(std::string_view name) override {
    if (const Value* stored = violation_.record.find(name)) return *stored;
    if (name == "subresource") return "";
    if (name == "triage") return store::triage_of(session_.db(), violation_.record["id"].as_string());
    if (name == "provisional") return false;
    if (name != "event") return full_violation(session_, violation_)[name];
    const auto row = session_.reader().row(violation_.row);
    return row ? session_.history().event(*row) : Value();
  }

  Session& session_;
  const store::Violation& violation_;
};

Value not_evaluated(Session& session, const store::Filter& filter) {
  int64_t total = 0;
  for (const auto& rule : store::count_unevaluated(session.db(), filter, max_counted_unevaluated)) total += rule.count;
  return Value::map({{"count", total}, {"atLeast", total == max_counted_unevaluated}});
}

// An empty database or a misspelt rule must not pass for one that found nothing. Neither is an error: a rule that was
// removed keeps its violations.
Value warnings_for(Session& session, const store::Patterns& patterns) {
  List warnings;
  if (session.reader().archive().last_seq() == 0) warnings.emplace_back("the database holds no events to judge");
  for (const std::string& pattern : patterns) {
    std::vector<std::string_view> ids;
    for (const auto& rule : session.rules().rules()) ids.emplace_back(rule->info.id);
    if (std::ranges::any_of(ids, [&](std::string_view id) { return glob_match(pattern, id); })) continue;
    warnings.emplace_back(fmt::format("no loaded rule is named '{}'{}", pattern, spelling_hint(pattern, ids)));
  }
  return Value::list(std::move(warnings));
}

}  // namespace

Value list_violations(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::Filter filter = parse_filter(session, parameters);
  const ChangeFilter by_change(parameters);
  const std::string audit_id = parameters.text("auditID");
  const store::Patterns states = parameters.choices("triage");
  for (const std::string& state : states) Parameters::parsed("triage", state, parse_triage_state);
  Listing listing(parameters, fields, emit);
  bool found = false;

  store::for_each_violation(session.db(), filter, listing.window(), [&](const store::Violation& violation) {
    const Value& record = violation.record;
    found = true;
    if (!by_change.allows(record["changes"])) return true;
    if (!audit_id.empty() && record["auditID"].as_string() != audit_id) return true;
    const auto triage = [&] { return store::triage_of(session.db(), record["id"].as_string()); };
    if (!states.empty() && !store::allows(states, triage()["state"].as_string())) return true;
    ViolationCandidate candidate(session, violation);
    return listing.offer(candidate, {{violation.time, to_text(record["id"])}, violation.number}, [&] {
      return Item{listing.is_summary() ? record.with("triage", triage()) : full_violation(session, violation)};
    });
  });
  Value metadata = listing.finish().with("latest", std::to_string(store::last_journal_number(session.db())));
  if (!listing.is_first_page()) return metadata;
  return metadata.with("notEvaluated", not_evaluated(session, filter))
      .with("warnings", warnings_for(session, found ? store::Patterns() : filter.rules));
}

Value get_violation(Session& session, const Parameters& parameters) {
  const auto violation = store::find_violation(session.db(), parameters.text("id"));
  if (!violation) throw StatusError(not_found, "there is no violation with id '{}'", parameters.text("id"));
  return full_violation(session, *violation);
}

}  // namespace kw::api
