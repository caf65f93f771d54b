#include <fmt/core.h>

#include <algorithm>

#include "api/pages/sections.hpp"

namespace kw::api {
namespace {

using Style = Line::Style;

// Of each table that grows with the cluster. JSON has all the rows.
constexpr size_t max_rows = 40;

void add_table(Page& page, std::string_view title, Table table) {
  if (table.rows.empty()) return;
  const size_t count = table.rows.size();
  if (count > max_rows) table.rows.erase(table.rows.begin() + max_rows, table.rows.end());
  if (!title.empty()) page.heading(3, title, "");
  page.table(table);
  if (count > max_rows)
    page.paragraph(fmt::format("And {} more, which the JSON form lists.", count - max_rows), Tone::muted);
}

Table presence_table(std::string first_header, const Value& presences) {
  Table table{"", {std::move(first_header), "Events", "First event (UTC)", "Last event (UTC)", "Silences"}};
  for (const Value& each : presences.items()) {
    table.rows.push_back({to_text(each["name"]), number(each["events"]), plain_time(each["first"]),
                          plain_time(each["last"]), number(each["silenceCount"])});
  }
  return table;
}

// `place` gives a time's place on the axis.
template <class Place>
Band band_of(const Value& cluster, bool has_ended, Place place) {
  Band band{to_text(cluster["name"])};
  const List& silences = cluster["silences"].items();
  if (cluster["silenceCount"].as_int() > std::ssize(silences)) {
    band.label += fmt::format(": only the {} longest silences are drawn", silences.size());
  }
  double heard = cluster["last"].is_null() ? 0 : place(cluster["last"]);
  for (const Value& silence : silences) {
    heard = std::max(heard, band.gaps.emplace_back(place(silence["from"]), place(silence["until"])).second);
  }
  if (!has_ended) band.gaps.emplace_back(heard, 1);
  return band;
}

void add_bands(Page& page, const Value& coverage) {
  const Value &asked = coverage["period"]["asked"], &covered = coverage["period"]["covered"];
  const Value& start = asked["since"].is_null() ? covered["first"] : asked["since"];
  const Value& end = asked["until"].is_null() ? covered["last"] : asked["until"];
  if (start.is_null() || end.is_null()) return;
  const Time from = time_of(start);
  Time until = time_of(end);
  for (const Value& cluster : coverage["clusters"].items()) {
    for (const Value& silence : cluster["silences"].items()) until = std::max(until, time_of(silence["until"]));
  }
  const auto place = [&](const Value& time) {
    return static_cast<double>(time_of(time) - from) / static_cast<double>(std::max<Duration>(until - from, 1));
  };
  std::vector<Band> bands;
  for (const Value& cluster : coverage["clusters"].items()) {
    if (bands.size() < max_rows) bands.push_back(band_of(cluster, until <= now(), place));
  }
  page.bands(bands, {plain_time(from), plain_time(until), "blue: events recorded; amber: none"});
}

std::vector<Line> examples(const Value& holder) {
  std::vector<Line> lines;
  for (const Value& id : holder["auditIDs"].items()) lines.push_back(styled(id, Style::code));
  return lines;
}

void add_sources(Page& page, const Value& coverage) {
  add_table(page, "Apiservers", presence_table("Apiserver", coverage["apiservers"]));
  Table table{"", {"Source", "Last delivery (UTC)", "Quarantined", "Gaps"}};
  for (const Value& each : coverage["sources"].items()) {
    table.rows.push_back(
        {to_text(each["name"]), plain_time(each["lastDelivery"]), number(each["quarantined"]), number(each["gaps"])});
  }
  add_table(page, "Sources", std::move(table));
}

void add_policy_lines(Page& page, const Value& coverage) {
  if (coverage["policy"].as_string().empty()) return;
  page.heading(2, "Audit policy lines", "");
  page.paragraph("Put these first under \"rules:\" in the audit policy, and restart the apiserver.", Tone::plain);
  page.code(coverage["policy"].as_string());
}

void lay_out_policy_check(Page& page, const Value& check) {
  page.heading(1, "Coverage of the audit policy", "");
  if (check["findings"].items().empty()) {
    return page.paragraph("The policy logs all that the enabled rules need, and no Secret's or token's value.",
                          Tone::good);
  }
  add_findings(page, check);
  Table table{"", {"Rule", "Blinded by", "On"}};
  for (const Value& each : check["rules"].items()) {
    table.rows.push_back(
        {to_text(each["rule"]), to_text(each["reason"]), enumerated(each["resources"].as_strings(), 2)});
  }
  add_table(page, "Rules that it blinds", std::move(table));
  add_policy_lines(page, check);
}

}  // namespace

std::string scope_sentence(const Value& scope) {
  const std::vector<std::string> clusters = scope["clusters"].as_strings(),
                                 namespaces = scope["namespaces"].as_strings();
  const bool is_partial =
      !namespaces.empty() && std::ranges::count(namespaces, "") + std::ranges::count(namespaces, "*") == 0;
  return fmt::format("Clusters: {}. Namespaces: {}{}.", clusters.empty() ? "all" : enumerated(clusters, SIZE_MAX),
                     namespaces.empty() ? "all" : enumerated(namespaces, SIZE_MAX),
                     is_partial ? "; requests on cluster-scoped objects or across all namespaces are left out" : "");
}

void add_period(Page& page, const Value& coverage) {
  const Value& period = coverage["period"];
  page.paragraph(period["summary"].as_string(), period["complete"].as_bool() ? Tone::good : Tone::warning);
  add_bands(page, coverage);
  add_table(page, "", presence_table("Cluster", coverage["clusters"]));
  page.paragraph(fmt::format("{} In scope: {}.", scope_sentence(coverage["scope"]),
                             number_of(coverage["events"].as_int(), "event")),
                 coverage["events"].as_int() > 0 ? Tone::plain : Tone::warning);
}

void add_findings(Page& page, const Value& coverage) {
  Table table{"findings", {"Finding, and what to do", "Some audit IDs"}};
  for (const Value& finding : coverage["findings"].items()) {
    table.rows.push_back(
        {std::vector<Line>{{to_text(finding["summary"])}, {"Fix: " + to_text(finding["fix"]), Style::muted}},
         examples(finding)});
  }
  if (table.rows.empty()) page.paragraph("Nothing is known to be missing.", Tone::plain);
  page.table(table);
}

void add_blind_spots(Page& page, const Value& coverage) {
  Table namespaces{"", {"Namespace", "Cluster", "Status", "Writes", "Without bodies", "Request only"}};
  for (const Value& each : coverage["namespaces"].items()) {
    if (each["status"].as_string() == "covered") continue;
    namespaces.rows.push_back({enumerated({to_text(each["namespace"])}), to_text(each["cluster"]),
                               styled(each["status"], Style::badge), number(each["writes"]),
                               number(each["withoutBodies"]), number(each["requestOnly"])});
  }
  add_table(page, "Namespaces that are not fully covered", std::move(namespaces));

  Table resources{"", {"Resource", "Writes", "Object not logged", "In"}};
  for (const Value& each : coverage["resources"].items()) {
    resources.rows.push_back({to_text(each["resource"]), number(each["writes"]),
                              number(each["withoutBodies"].as_int() + each["requestOnly"].as_int()),
                              enumerated(each["namespaces"].as_strings(), 3)});
  }
  add_table(page, "Resources logged without bodies", std::move(resources));

  Table rules{"", {"Rule", "Requests", "In", "Because"}};
  for (const Value& each : coverage["rules"].items()) {
    rules.rows.push_back({to_text(each["rule"]), number(each["count"]), enumerated(each["namespaces"].as_strings(), 2),
                          (each["error"].as_bool() ? "error: " : "") + to_text(each["reason"])});
  }
  add_table(page, "Rules that could not judge", std::move(rules));
}

void lay_out_coverage(Page& page, const Value& coverage) {
  if (coverage["period"].is_null()) return lay_out_policy_check(page, coverage);
  page.heading(1, "Coverage of the audit record", "");
  add_period(page, coverage);
  add_sources(page, coverage);
  page.heading(2, "What the record does not show", "");
  add_findings(page, coverage);
  add_blind_spots(page, coverage);
  add_policy_lines(page, coverage);
}

}  // namespace kw::api
