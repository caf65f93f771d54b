#include <fmt/core.h>

#include <algorithm>

#include "api/coverage/findings.hpp"
#include "api/pages/sections.hpp"
#include "api/render/phrases.hpp"

namespace kw::api {
namespace {

using Style = Line::Style;

std::vector<int64_t> timeline_of(const Value& figure) {
  std::vector<int64_t> values;
  for (const Value& value : figure["timeline"].items()) values.push_back(value.as_int());
  return values;
}

// It leads to the figure's evidence, if there is any.
Line linked(Line line, const Value& figure) {
  if (figure["count"].as_int() > 0) line.link = figure["id"].as_string();
  return line;
}

std::vector<Line> described(const Value& figure) {
  return {linked(styled(figure["title"], Style::strong), figure), styled(figure["description"], Style::muted)};
}

std::vector<Cell> share_row(Cell name, const Value& count, int64_t total) {
  return {std::move(name), number(count), Line{.share = count.as_double() / static_cast<double>(total)}};
}

std::string triage_sentence(const Value& triage) {
  if (triage["who"].is_null()) return "";
  const std::string state = to_text(triage["state"]), expiry = plain_time(triage["expires"]).substr(0, 10);
  const std::string decision =
      fmt::format("by {} on {}", to_text(triage["who"]), plain_time(triage["time"]).substr(0, 10));
  if (triage["expired"].as_bool()) {
    return fmt::format("Open again since {}, when the decision {} expired: {}", expiry, decision,
                       to_text(triage["why"]));
  }
  return fmt::format("Triage: {} {}{}: {}", state == "open" ? "reopened" : state, decision,
                     triage["expires"].is_null() ? "" : ", until " + expiry, to_text(triage["why"]));
}

// "patch deployments/scale web in shop", "list secrets (denied)".
std::string request_phrase(const Value& record) {
  const Value& object = record["object"];
  const std::string_view resource = object["resource"].as_string(), outcome = record["outcome"].as_string();
  std::string phrase =
      fmt::format("{} {}", to_text(record["verb"]), resource.empty() ? record["requestURI"].as_string() : resource);
  for (const auto& [lead, part] :
       {std::pair("/", &record["subresource"]), {" ", &object["name"]}, {" in ", &object["namespace"]}}) {
    if (!part->as_string().empty()) phrase.append(lead).append(part->as_string());
  }
  return outcome == "applied" ? phrase : fmt::format("{} ({})", phrase, outcome);
}

class ReportLayout {
 public:
  ReportLayout(Page& page, const Value& report) : page_(page), report_(report), figures_(report["figures"].items()) {}

  void lay_out() {
    const Value& framework = report_["framework"];
    const std::string edition =
        framework["edition"].as_string().empty() ? "" : fmt::format(" ({})", to_text(framework["edition"]));
    page_.heading(1, fmt::format("{}{}", to_text(framework["title"]), edition), "");
    page_.paragraph(fmt::format("Evidence from the Kubernetes audit log. Made by kubewitness on {} UTC.",
                                plain_time(report_["generated"])),
                    Tone::muted);
    page_.heading(2, "Period asked for, and period covered", "");
    add_period(page_, report_["coverage"]);
    if (const Value* dark = find_finding(report_["coverage"], "namespace-not-covered")) {
      page_.paragraph((*dark)["summary"].as_string(), Tone::warning);
    }
    add_integrity();
    add_summary();
    add_controls();
    add_violations();
    page_.heading(2, "What the record does not show", "");
    add_findings(page_, report_["coverage"]);
    if (!report_["coverage"]["policy"].as_string().empty()) {
      page_.paragraph("\"kubewitness coverage\" prints the audit policy lines.", Tone::muted);
    }
    add_blind_spots(page_, report_["coverage"]);
    page_.heading(2, "Evidence", "evidence");
    page_.paragraph(
        "Times are UTC. An audit ID names the request in the apiserver's log; \"kubewitness explain ID\" shows it in "
        "full. "
        "\"A as B\" means that A acted under the identity B, and \"sa:\" marks a service account. An actor is proven "
        "by "
        "their own credential, unless marked as inferred (from a token they minted, a proxy or a shell) or claimed "
        "(from "
        "what the client says of itself).",
        Tone::muted);
    for (const Value& figure : figures_) add_evidence(figure);
  }

 private:
  void add_integrity() {
    const Value& integrity = report_["integrity"];
    page_.heading(2, "Integrity of the record", "");
    page_.paragraph(integrity["summary"].as_string(), integrity["intact"].as_bool() ? Tone::good : Tone::bad);
    std::string notes =
        "The check covers the time since ingest: it cannot show that every request was logged and delivered.";
    for (const Value& note : integrity["notes"].items()) notes.append(" ").append(note.as_string());
    page_.paragraph(notes, Tone::muted);
    Table faults{"", {"Faults"}};
    for (const Value& fault : integrity["faults"].items()) faults.rows.push_back({to_text(fault)});
    page_.table(faults);
  }

  void add_summary() {
    page_.heading(2, "Summary", "");
    Table table{"summary", {"Requests", "Count", "Status", "Over the time covered"}};
    for (const Value& figure : figures_) {
      const bool is_shown =
          figure["headline"].as_bool() || (report_["controls"].items().empty() && figure["kind"] == Value("requests"));
      if (!is_shown) continue;
      std::vector<Line> what = described(figure);
      for (const Value& limit : figure["limits"].items()) what.push_back({to_text(limit)});
      table.rows.push_back({what, linked(number(figure["count"]), figure), styled(figure["status"], Style::badge),
                            Line{.bars = timeline_of(figure)}});
    }
    page_.table(table);
    page_.paragraph(
        "\"Observed\": the record holds such evidence. \"None observed\": it could have, in the time covered, and does "
        "not. "
        "\"Not covered\": it cannot tell. None of them is a verdict on a control: an audit log shows use and change, "
        "not "
        "standing permissions or approvals.",
        Tone::muted);
  }

  std::vector<Line> evidence_for(const Value& control) const {
    std::vector<Line> lines;
    std::vector<std::string> quiet;
    for (const Value& id : control["figures"].items()) {
      const auto figure = std::ranges::find(figures_, id, [](const Value& each) { return each["id"]; });
      if (figure == figures_.end()) continue;
      const int64_t count = (*figure)["count"].as_int();
      const std::string title = to_text((*figure)["title"]);
      const bool is_rule = (*figure)["kind"] == Value("violations");
      if (count > 0)
        lines.push_back(
            linked({fmt::format("{}: {}", title, number_of(count, is_rule ? "violation" : "request"))}, *figure));
      if ((*figure)["status"] == Value("none observed")) quiet.push_back(title);
    }
    if (!quiet.empty()) lines.push_back({fmt::format("None of: {}.", enumerated(quiet, SIZE_MAX)), Style::muted});
    for (const Value& note : control["notes"].items()) lines.push_back(styled(note, Style::muted));
    return lines;
  }

  void add_controls() {
    if (report_["controls"].items().empty()) return;
    page_.heading(2, "Controls", "");
    Table table{"controls", {"Control", "Subject", "Status", "Evidence"}};
    for (const Value& control : report_["controls"].items()) {
      const std::string support = to_text(control["support"]);
      const Line reach{support == "none"     ? "Beyond an audit log"
                       : support == "direct" ? "Direct evidence"
                                             : "Partial evidence",
                       Style::muted};
      table.rows.push_back({styled(control["id"], Style::strong), std::vector<Line>{{to_text(control["title"])}, reach},
                            styled(control["status"], Style::badge), evidence_for(control)});
    }
    page_.table(table);
  }

  void add_violations() {
    const Value &violations = report_["violations"], &triage = violations["byTriage"];
    const int64_t total = violations["count"].as_int();
    page_.heading(2, "Violations of rules", "");
    if (total == 0) return page_.paragraph("No rule fired on what the record shows.", Tone::plain);
    const auto in_state = [&](std::string_view state) {
      return fmt::format("{} {}", with_commas(triage[state].as_int()), state);
    };
    page_.paragraph(fmt::format("{}: {}, {}, {} and {}.", number_of(total, "violation"), in_state("open"),
                                in_state("acknowledged"), in_state("resolved"), in_state("excepted")),
                    Tone::plain);
    Table severities{"shares", {"Severity", "Violations", ""}};
    for (const char* name : {"critical", "high", "medium", "low", "info"}) {
      severities.rows.push_back(share_row(Line{name, Style::badge}, violations["bySeverity"][name], total));
    }
    page_.table(severities);
    Table rules{"rules", {"Worst", "Rule", "Violations", "Open"}};
    for (const Value& figure : figures_) {
      if (figure["severity"].is_null() || !figure["partOf"].is_null()) continue;
      rules.rows.push_back({styled(figure["severity"], Style::badge), described(figure),
                            linked(number(figure["count"]), figure), number(figure["open"])});
    }
    page_.table(rules);
  }

  std::vector<Cell> evidence_row(const Value& record) const {
    const bool names_cluster = report_["coverage"]["clusters"].items().size() > 1;
    const std::string when = plain_time(record["time"]) + (names_cluster ? ", " + to_text(record["cluster"]) : "");
    std::vector<Line> who = {{actor_phrase(record["actor"])}};
    if (record["actor"].is_null())
      who.push_back({"a write that the log missed, just before this request", Style::muted});
    if (record["actor"]["shared"].as_bool()) who.push_back({"shared credential", Style::muted});
    std::vector<Line> what = {{request_phrase(record)}};
    const std::string severity = record["severity"].is_null() ? "" : fmt::format("[{}] ", to_text(record["severity"]));
    if (!record["detail"].as_string().empty()) what.push_back({severity + to_text(record["detail"]), Style::muted});
    if (const std::string triage = triage_sentence(record["triage"]); !triage.empty())
      what.push_back({triage, Style::strong});
    return {std::vector<Line>{{when}, styled(record["auditID"], Style::code)}, who, what};
  }

  void add_breakdown(const Value& figure) {
    const Time start = time_of(report_["timeline"]["start"]);
    const Duration step = report_["timeline"]["stepSeconds"].as_int() * one_second;
    const std::vector<int64_t> values = timeline_of(figure);
    const std::string unit = step == one_second   ? "second"
                             : step == one_minute ? "minute"
                             : step == one_hour   ? "hour"
                             : step == one_day    ? "day"
                                                  : format_duration(step);
    page_.bars(values, {plain_time(start), plain_time(start + step * std::ssize(values)), "per " + unit});
    const bool is_cut = figure["actorCount"].as_int() > std::ssize(figure["actors"].items());
    Table actors{
        "shares",
        {is_cut ? "The busiest of " + number_of(figure["actorCount"].as_int(), "actor") : "Actor", "Count", ""}};
    for (const Value& actor : figure["actors"].items()) {
      actors.rows.push_back(share_row(to_text(actor["name"]), actor["count"], figure["count"].as_int()));
    }
    page_.table(actors);
  }

  void add_evidence(const Value& figure) {
    const int64_t count = figure["count"].as_int(), listed = std::ssize(figure["evidence"].items());
    if (count == 0) return;
    const bool is_rule = figure["id"].as_string().starts_with("rule:");
    page_.heading(3, fmt::format("{}{}: {}", is_rule ? "Rule " : "", to_text(figure["title"]), with_commas(count)),
                  figure["id"].as_string());
    page_.paragraph(figure["description"].as_string(), Tone::muted);
    if (count > least_for_charts) add_breakdown(figure);
    if (listed < count) {
      page_.paragraph(fmt::format("These are the newest {} of {}. The CSV form of this report lists them all.",
                                  with_commas(listed), with_commas(count)),
                      Tone::warning);
    }
    Table table{"evidence", {"Time and audit ID", "Who", "What"}};
    for (const Value& record : figure["evidence"].items()) table.rows.push_back(evidence_row(record));
    page_.table(table);
  }

  // A shorter list is its own summary.
  static constexpr int64_t least_for_charts = 12;

  Page& page_;
  const Value& report_;
  const List& figures_;
};

}  // namespace

void lay_out_report(Page& page, const Value& report) { ReportLayout(page, report).lay_out(); }

}  // namespace kw::api
