#pragma once

#include <string_view>
#include <vector>

#include "api/render/list_printer.hpp"
#include "api/render/narratives.hpp"
#include "cli/query/client.hpp"

namespace kw::cli {

std::vector<Option> joined(const std::vector<std::vector<Option>>& groups);

// -o and --no-headers.
std::vector<Option> output_options();
api::Format output_format(const Arguments& arguments);

// --color, and the style that it and -o ask for.
Option colour_option();
api::Style output_style(const Arguments& arguments);

// Asks for a list, prints it, and reports on it. With --watch it goes on until it is stopped.
void print_list(const Arguments& arguments, std::string_view query, api::Pairs parameters, const api::Layout& layout);

// Says on stderr what a list of `listed` items leaves out, and why.
void report_on_list(std::string_view query, const Value& metadata, int64_t listed);

}  // namespace kw::cli
