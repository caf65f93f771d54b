#pragma once

#include "api/render/list_printer.hpp"

// The columns of each list.
namespace kw::api {

// The parts of CSV that reports have too.
std::vector<Column> csv_request_columns();
std::vector<Column> csv_triage_columns();

Layout violation_layout();
// Of an edit's changes, a table shows one within `path` if it can.
Layout edit_layout(const std::string& path = "");
Layout event_layout();  // for events' summaries
Layout actor_layout();
Layout history_layout();  // for CSV only
Layout blame_layout();
Layout count_layout(const std::string& field);

}  // namespace kw::api
