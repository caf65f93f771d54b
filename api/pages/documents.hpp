#pragma once

#include <string>
#include <string_view>

#include "api/pages/page.hpp"
#include "api/render/output_file.hpp"
#include "api/report/report.hpp"

// Reports and coverages, from their records in api/openapi.yaml to what people read.
namespace kw::api {

enum class DocumentFormat : uint8_t { html, markdown, text, csv, json };

// Also takes a file's extension: md, txt. Throws Error listing the choices.
DocumentFormat parse_document_format(std::string_view name);

std::string report_document(const Value& report, DocumentFormat format);
// Takes the result of `check_policy` too.
std::string coverage_document(const Value& coverage, DocumentFormat format);

// With all the evidence, read anew from the archive, in place of what `report` lists.
void write_full_csv(Session& session, const ReportRequest& request, const Value& report, const Write& write);

// GET /api/v1/reports/{framework}, as a file to save unless it is JSON.
Response report_response(const Backend& backend, const Request& request);

}  // namespace kw::api
