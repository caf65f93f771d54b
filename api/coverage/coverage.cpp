#include "api/coverage/coverage.hpp"

#include <algorithm>

#include "api/coverage/findings.hpp"
#include "api/query/resource_names.hpp"
#include "api/render/prose.hpp"
#include "core/json.hpp"
#include "store/query/coverage.hpp"

namespace kw::api {
namespace {

constexpr size_t max_examples = 1000;

// The worst comes first.
enum class Grade : uint8_t { not_covered, partly_covered, covered };
constexpr std::string_view grade_names[] = {"not covered", "partly covered", "covered"};

Grade grade_of(const Visibility& seen) {
  if (seen.without_bodies == seen.writes) return Grade::not_covered;
  return seen.without_bodies + seen.request_only > 0 ? Grade::partly_covered : Grade::covered;
}

Value with_visibility(const Value& record, const Visibility& seen) {
  return record.with("writes", seen.writes)
      .with("withoutBodies", seen.without_bodies)
      .with("requestOnly", seen.request_only);
}

Value with_tally(const Value& record, const Tally& tally) {
  return record.with("namespaces", Value::strings(tally.namespace_names()))
      .with("auditIDs", Value::strings(tally.audit_ids));
}

// Each method gives one part of the record, and adds that part's findings.
class Assessment {
 public:
  Assessment(Session& session, const Scope& scope, const Survey& survey, size_t examples)
      : session_(session), scope_(scope), survey_(survey), examples_(examples) {}

  Value record() {
    read_verdicts();
    Members parts = {{"period", period_record(scope_, survey_.clusters)},
                     {"scope", to_value(scope_)},
                     {"events", survey_.events},
                     {"clusters", clusters()},
                     {"apiservers", apiservers()},
                     {"sources", sources()},
                     {"namespaces", namespaces()},
                     {"resources", resources()},
                     {"rules", rules()}};
    find_losses();
    find_policy_faults();
    const Value found = findings_record(findings_);
    parts.insert(parts.end(), found.members().begin(), found.members().end());
    return Value::map(std::move(parts));
  }

 private:
  struct Blinded {
    Tally tally;
    std::string reason;  // of the first
  };

  void add(Tally& tally, RowId row, std::string_view ns) {
    if (!tally.add(ns, examples_)) return;
    tally.audit_ids.push_back(to_text(parse_json(session_.reader().event_text(row))["auditID"]));
  }

  void add_examples(CoverageFinding& finding, const Tally& part) const {
    std::vector<std::string>& ids = finding.audit_ids;
    for (const std::string& id : part.audit_ids) {
      if (ids.size() < examples_ && std::ranges::count(ids, id) == 0) ids.push_back(id);
    }
  }

  void read_verdicts() {
    store::for_each_unevaluated(
        session_.db(), scope_.filter, [&](RowId row, const store::Place& place, const UnevaluatedRule& verdict) {
          Blinded& blinded =
              blinded_.try_emplace({verdict.rule, verdict.error}, Blinded{{}, verdict.reason}).first->second;
          add(blinded.tally, row, place.ns);
          if (!verdict.error) rules_by_resource_[qualified_resource(place.group, place.resource)].insert(verdict.rule);
        });
  }

  void find_silences(std::string_view what, const std::string& name, const std::vector<Interval>& silences) {
    if (silences.empty()) return;
    const Interval longest = std::ranges::max(silences, {}, &Interval::length);
    findings_.push_back(
        {"silence", std::ssize(silences),
         fmt::format("The {} {} has {}; the longest lasts {}, from {}.", what, name,
                     number_of(std::ssize(silences), "silence"), format_duration(longest.length()),
                     plain_range(longest.from, longest.until)),
         "Ingest the logs of that time, if they exist. Otherwise check the apiserver's audit backend."});
  }

  Value clusters() {
    const Interval window = expected_window(scope_, survey_.clusters);
    List records;
    for (const auto& [name, presence] : survey_.clusters) {
      records.push_back(presence.record(name, window));
      find_silences("cluster", name, presence.silences(window));
    }
    return Value::list(std::move(records));
  }

  // Apiservers come and go, so only a silence between two of one's events counts, and only if others were heard then.
  Value apiservers() {
    List records;
    for (const auto& [name, presence] : survey_.apiservers) {
      records.push_back(presence.record(name, presence.extent()));
      const Presence& cluster = survey_.clusters.at(name.substr(0, name.rfind('/')));
      std::vector<Interval> own = presence.silences(presence.extent());
      const std::vector<Interval> shared = cluster.silences(cluster.extent());
      std::erase_if(own, [&](const Interval& silence) {
        const auto next = std::ranges::lower_bound(shared, silence.from, {}, &Interval::from);
        return next != shared.end() && next->until <= silence.until &&
               silence.length() - next->length() < scope_.silence;
      });
      find_silences("apiserver", name, own);
    }
    return Value::list(std::move(records));
  }

  Value sources() {
    List records;
    for (const store::SourceState& source : store::source_states(session_.db(), scope_.filter.since)) {
      records.push_back(
          Value::map({{"name", source.name},
                      {"lastDelivery", source.delivered ? Value(format_time(*source.delivered)) : Value()},
                      {"quarantined", source.quarantined},
                      {"gaps", source.gaps}}));
      if (source.gaps > 0) {
        findings_.push_back({"source-gap", source.gaps,
                             fmt::format("The source {} has {}; the first: {}.", source.name,
                                         number_of(source.gaps, "known gap"), source.first_gap),
                             "Ingest that stretch from another copy, and have the source keep its data longer."});
      }
      if (source.quarantined > 0) {
        findings_.push_back(
            {"quarantined", source.quarantined,
             fmt::format("Quarantined: {} from {}, of unknown time and cluster; the first at {}.",
                         number_of(source.quarantined, "unreadable record"), source.name, source.first_quarantined),
             "Mend those records and ingest them again; events already held are skipped."});
      }
    }
    return Value::list(std::move(records));
  }

  Value namespaces() {
    std::multimap<Grade, Value> graded;
    std::vector<std::string> dark;
    for (const auto& [key, seen] : survey_.namespaces) {
      const Grade grade = grade_of(seen);
      const Value record = Value::map(
          {{"cluster", key.first}, {"namespace", key.second}, {"status", grade_names[static_cast<size_t>(grade)]}});
      graded.emplace(grade, with_visibility(record, seen));
      if (grade != Grade::not_covered) continue;
      dark.push_back(survey_.clusters.size() > 1 ? fmt::format("{}/{}", key.first, key.second) : key.second);
    }
    if (!dark.empty()) {
      findings_.push_back({"namespace-not-covered", std::ssize(dark),
                           fmt::format("Not covered: {} ({}). The log shows who wrote there, but never what.",
                                       number_of(std::ssize(dark), "namespace"), enumerated(dark)),
                           "Log their writes at the level RequestResponse."});
    }
    List records;
    for (const auto& [grade, record] : graded) records.push_back(record);
    return Value::list(std::move(records));
  }

  Value resources() {
    List records;
    std::vector<std::string> names;
    CoverageFinding finding{.kind = "no-bodies", .fix = "Put the audit policy lines first in the policy."};
    rules::Match wanted{.operations = {rules::Operation::update}};
    for (const auto& [key, resource] : survey_.resources) {
      if (resource.unshown.count == 0) continue;
      const std::string& name = names.emplace_back(qualified_resource(key.first, key.second));
      const std::set<std::string>& blinded = rules_by_resource_[name];
      const Value record =
          Value::map({{"resource", name}, {"rules", Value::strings({blinded.begin(), blinded.end()})}});
      records.push_back(with_tally(with_visibility(record, resource.visibility), resource.unshown));
      finding.count += resource.unshown.count;
      add_examples(finding, resource.unshown);
      wanted.resources.push_back({key.first, key.second, ""});
      if (name == "configmaps") finding.fix += " Leave configmaps out if you follow CIS 3.2.2, which wants them so.";
    }
    finding.summary = fmt::format("The audit policy left the stored object out of {}, to {}.",
                                  number_of(finding.count, "write"), enumerated(names));
    finding.wanted_bodies = {wanted};
    if (finding.count > 0) findings_.push_back(std::move(finding));
    return Value::list(std::move(records));
  }

  Value rules() {
    List records;
    for (const bool error : {false, true}) {
      CoverageFinding finding{.kind = error ? "rule-error" : "not-evaluated"};
      std::vector<std::string> names;
      for (const auto& [key, blinded] : blinded_) {
        if (key.second != error) continue;
        const Value record = Value::map(
            {{"rule", key.first}, {"error", error}, {"reason", blinded.reason}, {"count", blinded.tally.count}});
        records.push_back(with_tally(record, blinded.tally));
        names.push_back(key.first);
        finding.count += blinded.tally.count;
        add_examples(finding, blinded.tally);
      }
      finding.summary = fmt::format("{} {}, by {}.", number_of(finding.count, "check"),
                                    error ? "ended in an error" : "could not be made", enumerated(names));
      finding.fix = error ? "Mend the rule, and run kubewitness reanalyze."
                          : "Log the bodies. For objects older than the log, ingest a baseline of their states.";
      if (finding.count > 0) findings_.push_back(std::move(finding));
    }
    return Value::list(std::move(records));
  }

  void find(std::string_view kind, const Tally& tally, std::string_view what, std::string fix) {
    if (tally.count == 0) return;
    findings_.push_back(
        {kind, tally.count,
         fmt::format("{}: {}, in {}.", what, number_of(tally.count, "event"), enumerated(tally.namespace_names())),
         std::move(fix), tally.audit_ids});
  }

  void find_losses() {
    if (const store::Extent pruned = store::pruned_extent(session_.db(), scope_.filter); pruned.events > 0) {
      findings_.push_back({"pruned", pruned.events,
                           fmt::format("Retention removed {}, from {}. Their violations remain.",
                                       number_of(pruned.events, "event"), plain_range(pruned.first, pruned.last)),
                           "Report from a backup, or keep events longer."});
    }
    Tally gaps;
    store::for_each_gap(session_.db(), scope_.filter, [&](RowId row, std::string_view ns) { add(gaps, row, ns); });
    find("missing-writes", gaps, "Preceded by a write that the log is known to lack",
         "Check that every apiserver sends its events, and that no policy rule drops writes with the level None.");
    find("truncated", survey_.truncated, "Cut short or stripped of a body",
         "Raise --audit-webhook-truncate-max-event-size or its --audit-log twin, or the log shipper's line limit.");
  }

  void find_policy_faults() {
    find("secret-bodies", survey_.secret_bodies, "Logged with a Secret's or a token's value",
         "They were redacted here, but other copies of the log hold them: replace those values, and put the audit "
         "policy lines first in the policy.");
    if (survey_.secret_bodies.count > 0) findings_.back().wanted_bodies.emplace();

    std::vector<std::string> deaf;
    for (const auto& [name, presence] : survey_.clusters) {
      if (presence.events() > 0 && !survey_.clusters_logging_secret_reads.contains(name)) deaf.push_back(name);
    }
    if (deaf.empty()) return;
    findings_.push_back({.kind = "no-secret-reads",
                         .count = std::ssize(deaf),
                         .summary = fmt::format("The log of {} holds no read of a Secret, not even a controller's, so "
                                                "the audit policy may drop them.",
                                                enumerated(deaf)),
                         .fix = "Put the audit policy lines first in the policy.",
                         .wanted_bodies = std::vector<rules::Match>()});
  }

  Session& session_;
  const Scope& scope_;
  const Survey& survey_;
  size_t examples_;
  std::map<std::pair<std::string, bool>, Blinded> blinded_;  // by rule, and whether it failed
  std::map<std::string, std::set<std::string>> rules_by_resource_;
  std::vector<CoverageFinding> findings_;
};

}  // namespace

Value coverage_record(Session& session, const Scope& scope, const Survey& survey, size_t examples) {
  return Assessment(session, scope, survey, examples).record();
}

Value get_coverage(Session& session, const Parameters& parameters) {
  const Scope scope = parse_scope(session, parameters);
  const auto limit = static_cast<size_t>(parameters.number("limit").value_or(default_examples));
  const size_t examples = limit == 0 ? max_examples : std::min(limit, max_examples);
  return coverage_record(session, scope, take_survey(session, scope, examples), examples);
}

}  // namespace kw::api
