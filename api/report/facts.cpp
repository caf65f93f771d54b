#include "api/report/facts.hpp"

#include <algorithm>
#include <map>

#include "analyzers/rules/rule_set.hpp"
#include "api/coverage/findings.hpp"
#include "api/render/prose.hpp"
#include "core/json.hpp"
#include "store/logbook.hpp"
#include "store/query/coverage.hpp"

namespace kw::api {
namespace {

struct Basis {
  Session& session;
  const Scope& scope;
  const Value& report;

  int64_t events() const { return report["coverage"]["events"].as_int(); }
  Status if_events() const { return events() > 0 ? Status::observed : Status::not_covered; }

  // An entry without a count stands for one.
  int64_t logged(std::string kind) const {
    int64_t count = 0;
    store::for_each_logbook_entry(session.db(), {std::move(kind), "", scope.filter.since, scope.filter.until},
                                  [&](const store::LogbookEntry& entry) {
                                    count += std::max<int64_t>(parse_json(entry.record)["count"].as_int(), 1);
                                    return true;
                                  });
    return count;
  }

  // The summaries of the coverage's findings of these kinds: the first of each.
  std::string findings(std::initializer_list<std::string_view> kinds) const {
    std::string sentences;
    for (const std::string_view kind : kinds) {
      const Value* finding = find_finding(report["coverage"], kind);
      if (finding != nullptr) sentences.append(sentences.empty() ? "" : " ").append((*finding)["summary"].as_string());
    }
    return sentences;
  }
};

Status if_any(int64_t count) { return count > 0 ? Status::observed : Status::none_observed; }

Fact events(const Basis& basis) {
  return {basis.if_events(), fmt::format("The record holds {} in scope.", number_of(basis.events(), "audit event"))};
}

Fact content(const Basis& basis) {
  return {basis.if_events(),
          "Each event is kept as it was sent, but for secret values: who, what, when, from where, "
          "on which object and with what outcome."};
}

Fact coverage(const Basis& basis) {
  const std::string lacks = basis.findings({"namespace-not-covered", "no-secret-reads", "secret-bodies"});
  if (!lacks.empty() || basis.events() == 0) return {Status::not_covered, lacks};
  return {Status::observed, "Secret reads are logged, secret values are not, and no namespace lacks all bodies."};
}

Fact losses(const Basis& basis) {
  const std::string found = basis.findings({"silence", "source-gap", "quarantined", "missing-writes", "truncated"});
  if (found.empty()) return {Status::none_observed, "No silence, gap, unreadable record or missing write was found."};
  return {Status::observed, found};
}

Fact integrity(const Basis& basis) {
  const Value& result = basis.report["integrity"];
  return {result["intact"].as_bool() ? basis.if_events() : Status::not_covered, to_text(result["summary"])};
}

Fact retention(const Basis& basis) {
  const store::Extent held = store::held_extent(basis.session.db(), {});
  if (held.events == 0) return {Status::not_covered, "The database holds no events."};
  return {Status::observed, fmt::format("The database holds {} of events, from {}.",
                                        format_duration(held.last - held.first), plain_range(held.first, held.last))};
}

Fact year_of_history(const Basis& basis) {
  const store::Extent held = store::held_extent(basis.session.db(), {});
  if (held.last - held.first >= 365 * one_day) return retention(basis);
  return {Status::not_covered, retention(basis).sentence + " That is less than twelve months."};
}

Fact review(const Basis& basis) {
  const auto enabled =
      std::ranges::count_if(basis.session.rules().rules(), [](const auto& rule) { return rule->info.enabled; });
  return {basis.if_events(), fmt::format("Rules judge events as they arrive, and raised {}. Enabled now: {}.",
                                         number_of(basis.report["violations"]["count"].as_int(), "violation"),
                                         number_of(enabled, "rule"))};
}

Fact triage(const Basis& basis) {
  const Value& violations = basis.report["violations"];
  const int64_t count = violations["count"].as_int(), decided = count - violations["byTriage"]["open"].as_int();
  return {basis.events() + count > 0 ? if_any(decided) : Status::not_covered,
          fmt::format("Acknowledged, resolved or excepted: {} of {}.", with_commas(decided),
                      number_of(count, "violation"))};
}

Fact reads(const Basis& basis) {
  const int64_t count = basis.logged("request");
  return {if_any(count), fmt::format("The logbook holds {} of this period. Reads of the database file are not logged.",
                                     number_of(count, "API request"))};
}

Fact starts(const Basis& basis) {
  const int64_t started = basis.logged("start"), stopped = basis.logged("stop");
  return {if_any(started + stopped), fmt::format("The logbook holds {} and {} of the collector in this period.",
                                                 number_of(started, "start"), number_of(stopped, "stop"))};
}

Fact report(const Basis& basis) { return {basis.if_events(), "This report, made without changing the record."}; }

const std::map<std::string_view, Fact (*)(const Basis&)> facts = {
    {"events", events},       {"content", content},     {"coverage", coverage}, {"losses", losses},
    {"integrity", integrity}, {"rules", review},        {"triage", triage},     {"reads", reads},
    {"starts", starts},       {"retention", retention}, {"report", report},     {"year-of-history", year_of_history}};

}  // namespace

std::vector<std::string_view> fact_names() {
  std::vector<std::string_view> names;
  names.reserve(facts.size());
  for (const auto& [name, fact] : facts) names.push_back(name);
  return names;
}

Fact fact_named(std::string_view name, Session& session, const Scope& scope, const Value& report) {
  return facts.at(name)({session, scope, report});
}

}  // namespace kw::api
