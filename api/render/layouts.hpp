#pragma once

#include "api/render/list_printer.hpp"

// The columns of each list.
namespace kw::api {

Layout violation_layout();
// Of an edit's changes, a table shows one within `path` if it can.
Layout edit_layout(const std::string& path = "");
Layout event_layout();  // for events' summaries
Layout actor_layout();
Layout history_layout();  // for CSV only
Layout blame_layout();
Layout count_layout(const std::string& field);

}  // namespace kw::api
