#include "api/report/report.hpp"

#include <algorithm>

#include "analyzers/rules/rule_set.hpp"
#include "api/coverage/coverage.hpp"
#include "api/coverage/findings.hpp"
#include "api/render/prose.hpp"
#include "api/report/facts.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

// About 3 KB of memory each.
constexpr size_t max_evidence = 50'000;

std::string rule_figure(std::string_view rule, std::string_view field = "") {
  return fmt::format("rule:{}{}{}", rule, field.empty() ? "" : ":", field);
}

Value counts_record(const std::map<std::string, int64_t>& counts) {
  Members members;
  for (const auto& [name, count] : counts) members.push_back({name, count});
  return Value::map(std::move(members));
}

class ReportMaker {
 public:
  ReportMaker(Session& session, const ReportRequest& request)
      : session_(session), request_(request), scope_(request.scope), timeline_(session, request.scope) {}

  Value make(const Verification& verification) {
    count_requests();
    for (const Control& control : request_.framework.controls) {
      for (const rules::Rule* rule : rules_of(control)) figure_for(rule->info.id, control.field);
    }
    Value report = Value::map({{"framework", request_.framework.record()},
                               {"generated", format_time(now())},
                               {"period", coverage_["period"]},
                               {"scope", coverage_["scope"]},
                               {"integrity", verification.record()},
                               {"coverage", coverage_},
                               {"timeline", timeline_record()},
                               {"violations", count_violations()}});
    List controls;
    for (const Control& control : request_.framework.controls) controls.push_back(control_record(control, report));
    return report.with("controls", Value::list(std::move(controls))).with("figures", figure_records());
  }

 private:
  Figure& add_figure(const std::string& id, const Members& heading) {
    order_.push_back(id);
    return figures_.try_emplace(id, Value::map(heading).with("id", id), timeline_, request_.limit).first->second;
  }

  void add(Figure& figure, const Sighting& sighting) {
    kept_ += figure.kept() < request_.limit ? 1 : 0;
    if (kept_ > max_evidence) {
      throw StatusError(bad_request,
                        "the report would list over {} requests; lower the limit, or write CSV from the database file",
                        with_commas(max_evidence));
    }
    figure.add(sighting);
  }

  void limit_by_scope(Figure& figure, const std::vector<rules::Match>& matches) const {
    const auto is_outside = [&](const rules::Match& match) {
      return std::ranges::all_of(match.resources,
                                 [](const auto& each) { return is_cluster_scoped(each.group, each.resource); });
    };
    if (coverage_["events"].as_int() == 0) {
      figure.add_limit("The record holds no event in scope.");
    } else if (!scope_.has_namespace("") && std::ranges::all_of(matches, is_outside)) {
      figure.add_limit("Such requests have no namespace, and are outside this report's scope.");
    }
  }

  void count_requests() {
    const std::vector<Topic>& topics = request_.framework.topics;
    for (const Topic& topic : topics) {
      add_figure(topic.id, {{"kind", "requests"},
                            {"title", topic.title},
                            {"description", topic.description},
                            {"headline", topic.headline}});
    }
    TopicFinder finder(session_, topics,
                       [&](size_t topic, const Sighting& sighting) { add(figures_.at(topics[topic].id), sighting); });
    const Survey survey = take_survey(session_, scope_, default_examples,
                                      [&](const auto& block, const auto& indexes) { finder.search(block, indexes); });
    coverage_ = coverage_record(session_, scope_, survey, default_examples);
    for (const Topic& topic : topics) {
      Figure& figure = figures_.at(topic.id);
      limit_by_scope(figure, {topic.match});
      if (const Value* lack = find_finding(coverage_, topic.limited_by)) figure.add_limit(to_text((*lack)["summary"]));
      if (topic.limited_by == "no-credential-ids" && !survey.has_credential_ids) {
        figure.add_limit("The log does not show which kind of credential was used.");
      }
    }
  }

  std::vector<const rules::Rule*> rules_of(const Control& control) const {
    std::vector<const rules::Rule*> found;
    const std::string tag = fmt::format("{}:{}", request_.framework.id, control.id);
    for (const auto& rule : session_.rules().rules()) {
      if (rule->info.enabled && std::ranges::count(rule->info.controls, tag) > 0) found.push_back(rule.get());
    }
    return found;
  }

  // A violation stands even if its rule is no longer loaded.
  Figure& figure_for(const std::string& rule, const std::string& field = "") {
    const std::string id = rule_figure(rule, field);
    if (const auto known = figures_.find(id); known != figures_.end()) return known->second;
    const rules::Rule* loaded = session_.rules().find(rule);
    Members heading = {{"kind", "violations"},
                       {"title", field.empty() ? rule : fmt::format("{} ({})", rule, field)},
                       {"description", loaded != nullptr ? loaded->info.description : ""},
                       {"headline", false}};
    if (!field.empty()) heading.push_back({"partOf", rule_figure(rule)});
    Figure& figure = add_figure(id, heading);
    if (loaded != nullptr) limit_by_scope(figure, loaded->info.matches);
    for (const Value& blinded : coverage_["rules"].items()) {
      if (blinded["rule"].as_string() != rule) continue;
      figure.add_limit(fmt::format("{} could not judge {}, in {}.", rule,
                                   number_of(blinded["count"].as_int(), "request"),
                                   enumerated(blinded["namespaces"].as_strings())));
    }
    return figure;
  }

  Value count_violations() {
    std::map<std::string, int64_t> by_severity = {{"critical", 0}, {"high", 0}, {"medium", 0}, {"low", 0}, {"info", 0}};
    std::map<std::string, int64_t> by_triage = {{"open", 0}, {"acknowledged", 0}, {"resolved", 0}, {"excepted", 0}};
    Figure& decided = add_figure("triaged", {{"kind", "violations"},
                                             {"title", "Triaged violations"},
                                             {"description", "Violations on which someone has recorded a decision."},
                                             {"partOf", "violations"},
                                             {"headline", false}});
    int64_t count = 0;
    store::for_each_violation(session_.db(), scope_.filter, {}, [&](const store::Violation& violation) {
      const Sighting sighting = sighting_of(session_, violation);
      const Value& record = sighting.record;
      const std::string rule = to_text(record["rule"]), path(record["path"].as_string());
      ++count;
      ++by_severity[to_text(record["severity"])];
      ++by_triage[to_text(record["triage"]["state"])];
      add(figure_for(rule), sighting);
      if (!record["triage"]["who"].is_null()) add(decided, sighting);
      const auto at_field = figures_.find(rule_figure(rule, path.substr(path.rfind('/') + 1)));
      if (at_field != figures_.end() && at_field->first != rule_figure(rule)) add(at_field->second, sighting);
      return true;
    });
    return Value::map(
        {{"count", count}, {"bySeverity", counts_record(by_severity)}, {"byTriage", counts_record(by_triage)}});
  }

  Value control_record(const Control& control, const Value& report) const {
    std::vector<std::string> figures = control.topics, notes;
    for (const rules::Rule* rule : rules_of(control)) figures.push_back(rule_figure(rule->info.id, control.field));
    Status status = figures.empty() && control.facts.empty() ? Status::not_covered : Status::none_observed;
    if (status == Status::not_covered && control.support != "none")
      notes.emplace_back("No enabled rule looks for this.");
    const auto note = [&](const std::string& sentence) {
      if (!sentence.empty() && std::ranges::count(notes, sentence) == 0) notes.push_back(sentence);
    };
    for (const std::string& name : control.facts) {
      const Fact fact = fact_named(name, session_, scope_, report);
      status = std::max(status, fact.status);
      note(fact.sentence);
    }
    for (const std::string& id : figures) {
      status = std::max(status, figures_.at(id).status());
      for (const std::string& limit : figures_.at(id).limits()) note(limit);
    }
    note(control.note);
    return Value::map({{"id", control.id},
                       {"title", control.title},
                       {"support", control.support},
                       {"status", name_of(status)},
                       {"notes", Value::strings(notes)},
                       {"figures", Value::strings(figures)}});
  }

  // Topics in their order, then rules with the worst first.
  Value figure_records() {
    const auto rules = order_.begin() + std::ssize(request_.framework.topics);
    std::sort(rules, order_.end(), [&](const std::string& one, const std::string& other) {
      return std::tuple(figures_.at(other).severity(), one) < std::tuple(figures_.at(one).severity(), other);
    });
    List records;
    for (const std::string& id : order_) records.push_back(figures_.at(id).record(session_));
    return Value::list(std::move(records));
  }

  Value timeline_record() const {
    if (timeline_.steps == 0) return {};
    return Value::map({{"start", format_time(timeline_.start)}, {"stepSeconds", timeline_.step / one_second}});
  }

  Session& session_;
  const ReportRequest& request_;
  const Scope& scope_;
  Timeline timeline_;
  Value coverage_;
  std::map<std::string, Figure> figures_;
  std::vector<std::string> order_;
  size_t kept_ = 0;
};

}  // namespace

ReportRequest::ReportRequest(Session& session, const Parameters& parameters, Framework mapped_to)
    : scope(parse_scope(session, parameters)),
      framework(std::move(mapped_to)),
      limit(parameters.number("limit").value_or(default_limit)) {
  if (limit == 0) limit = SIZE_MAX;
}

Value make_report(Session& session, const ReportRequest& request, const Verification& verification) {
  return ReportMaker(session, request).make(verification);
}

void for_each_evidence(Session& session, const ReportRequest& request,
                       const std::function<void(std::string_view, const Value&)>& visit) {
  const std::vector<Topic>& topics = request.framework.topics;
  TopicFinder finder(session, topics, [&](size_t topic, const Sighting& sighting) {
    visit(topics[topic].id, evidence_of(session, sighting));
  });
  take_survey(session, request.scope, 0,
              [&](const auto& block, const auto& indexes) { finder.search(block, indexes); });
  store::for_each_violation(session.db(), request.scope.filter, {}, [&](const store::Violation& violation) {
    visit(rule_figure(violation.record["rule"].as_string()), sighting_of(session, violation).record);
    return true;
  });
}

Value get_report(Session& session, const Parameters& parameters) {
  const ReportRequest request(session, parameters, framework_named(parameters.text("framework")));
  return make_report(session, request, verify_database(session.reader()));
}

Value list_frameworks(Session& /*session*/, const Parameters& /*parameters*/, const Emit& emit) {
  for (const Framework& framework : built_in_frameworks()) emit({framework.record()});
  return Value::map({{"continue", ""}});
}

}  // namespace kw::api
