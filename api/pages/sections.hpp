#pragma once

#include <string>

#include "api/pages/page.hpp"
#include "api/render/prose.hpp"
#include "core/json.hpp"

// What goes on a report's and a coverage's page, and in which order.
namespace kw::api {

void lay_out_report(Page& page, const Value& report);
void lay_out_coverage(Page& page, const Value& coverage);

// The parts of a coverage that a report shows too.
std::string scope_sentence(const Value& scope);
void add_period(Page& page, const Value& coverage);
void add_findings(Page& page, const Value& coverage);
void add_blind_spots(Page& page, const Value& coverage);

inline Line styled(const Value& text, Line::Style style) { return {to_text(text), style}; }
inline Line number(const Value& count) { return {with_commas(count.as_int()), Line::Style::number}; }
inline Time time_of(const Value& text) { return parse_time(text.as_string()).value_or(0); }
inline std::string plain_time(const Value& text) { return text.is_null() ? "-" : plain_time(time_of(text)); }

}  // namespace kw::api
