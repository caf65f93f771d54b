#include "api/pages/documents.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "api/pages/sections.hpp"
#include "api/render/layouts.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

struct FormatInfo {
  std::string_view name, extension, content_type;
};

// In the order of DocumentFormat.
constexpr std::array<FormatInfo, 5> formats = {{{"html", "html", "text/html; charset=utf-8"},
                                                {"markdown", "md", "text/markdown; charset=utf-8"},
                                                {"text", "txt", "text/plain; charset=utf-8"},
                                                {"csv", "csv", "text/csv; charset=utf-8"},
                                                {"json", "json", "application/json"}}};

// One table holds everything, so that a spreadsheet can filter it by its first two columns.
const std::vector<Column> csv_columns = [] {
  std::vector<Column> columns = {column("section", "/section"), column("id", "/key"), column("status", "/status"),
                                 column("count", "/count"), column("detail", "/detail")};
  const std::vector<Column> more = {column("path", "/requestURI"), column("severity", "/severity"),
                                    column("violation", "/id")};
  for (const auto& part : {csv_request_columns(), more, csv_triage_columns()})
    columns.insert(columns.end(), part.begin(), part.end());
  return columns;
}();

std::string csv_header() {
  std::vector<std::string> cells;
  cells.reserve(csv_columns.size());
  for (const Column& each : csv_columns) cells.push_back(each.header);
  return csv_line(cells);
}

std::string csv_row(std::string_view section, std::string_view key, const Value& fields) {
  const Value record = fields.with("section", section).with("key", key);
  std::vector<std::string> cells;
  cells.reserve(csv_columns.size());
  for (const Column& each : csv_columns) cells.push_back(each.cell(record));
  return csv_line(cells);
}

std::string csv_row(std::string_view section, std::string_view key, const Value& status, const Value& count,
                    const std::vector<std::string>& sentences) {
  return csv_row(section, key,
                 Value::map({{"status", status}, {"count", count}, {"detail", absl::StrJoin(sentences, " ")}}));
}

std::string coverage_csv(const Value& coverage) {
  std::string csv = csv_header();
  if (const Value& period = coverage["period"]; !period.is_null()) {
    csv += csv_row("period", "", period["complete"].as_bool() ? "complete" : "incomplete", coverage["events"],
                   {to_text(period["summary"]), scope_sentence(coverage["scope"])});
  }
  for (const Value& finding : coverage["findings"].items()) {
    csv += csv_row("coverage", finding["kind"].as_string(), {}, finding["count"],
                   {to_text(finding["summary"]), to_text(finding["fix"])});
  }
  for (const Value& ns : coverage["namespaces"].items()) {
    if (ns["status"].as_string() == "covered") continue;
    csv += csv_row("namespace", ns["namespace"].as_string(), ns.with("count", ns["writes"]));
  }
  return csv;
}

std::string csv_before_evidence(const Value& report) {
  std::string csv = coverage_csv(report["coverage"]);
  const Value& integrity = report["integrity"];
  std::vector<std::string> sentences = integrity["notes"].as_strings();
  sentences.insert(sentences.begin(), to_text(integrity["summary"]));
  csv += csv_row("integrity", "", integrity["intact"].as_bool() ? "verified" : "failed", {}, sentences);
  for (const Value& control : report["controls"].items()) {
    sentences = control["notes"].as_strings();
    sentences.insert(sentences.begin(), to_text(control["title"]) + '.');
    if (!control["figures"].items().empty())
      sentences.push_back("Figures: " + absl::StrJoin(control["figures"].as_strings(), " "));
    csv += csv_row("control", control["id"].as_string(), control["status"], {}, sentences);
  }
  for (const Value& figure : report["figures"].items()) {
    sentences = figure["limits"].as_strings();
    sentences.insert(sentences.begin(), to_text(figure["description"]));
    csv += csv_row("figure", figure["id"].as_string(), figure["status"], figure["count"], sentences);
  }
  return csv;
}

std::string report_csv(const Value& report) {
  std::string csv = csv_before_evidence(report);
  for (const Value& figure : report["figures"].items()) {
    if (!figure["partOf"].is_null()) continue;
    for (const Value& record : figure["evidence"].items()) csv += csv_row("evidence", figure["id"].as_string(), record);
  }
  return csv;
}

std::string document(const Value& record, DocumentFormat format, void (*lay_out)(Page&, const Value&),
                     std::string (*to_csv)(const Value&)) {
  if (format == DocumentFormat::json) return to_json(record, 2) + '\n';
  if (format == DocumentFormat::csv) return to_csv(record);
  const auto page = format == DocumentFormat::html   ? html_page()
                    : format == DocumentFormat::text ? text_page()
                                                     : markdown_page();
  lay_out(*page, record);
  return page->finish();
}

}  // namespace

DocumentFormat parse_document_format(std::string_view name) {
  const auto* found =
      std::ranges::find_if(formats, [&](const auto& each) { return each.name == name || each.extension == name; });
  if (found == formats.end()) throw Error("unknown format '{}'; use one of html, markdown, text, csv, json", name);
  return static_cast<DocumentFormat>(found - formats.begin());
}

std::string report_document(const Value& report, DocumentFormat format) {
  return document(report, format, lay_out_report, report_csv);
}

std::string coverage_document(const Value& coverage, DocumentFormat format) {
  return document(coverage, format, lay_out_coverage, coverage_csv);
}

void write_full_csv(Session& session, const ReportRequest& request, const Value& report, const Write& write) {
  write(csv_before_evidence(report));
  for_each_evidence(session, request,
                    [&](std::string_view figure, const Value& record) { write(csv_row("evidence", figure, record)); });
}

Response report_response(const Backend& backend, const Request& request) {
  const Parameters given(request.query);
  const DocumentFormat format = given.get("format", parse_document_format, DocumentFormat::json);
  Pairs parameters = request.query;
  std::erase_if(parameters, [](const auto& pair) { return pair.first == "format"; });
  if (format == DocumentFormat::csv && !given.has("limit")) parameters.emplace_back("limit", "0");
  const Value report = query_named("reports/{framework}").run(backend, Parameters(parameters), {});
  if (format == DocumentFormat::json) return {.body = to_json(report)};
  const FormatInfo& info = formats.at(static_cast<size_t>(format));
  const std::string name = fmt::format("kubewitness-{}.{}", report["framework"]["id"].as_string(), info.extension);
  return {.content_type = std::string(info.content_type),
          .body = report_document(report, format),
          .headers = {{"Content-Disposition", fmt::format("attachment; filename=\"{}\"", name)}}};
}

}  // namespace kw::api
