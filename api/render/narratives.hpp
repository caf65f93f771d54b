#pragma once

#include <string>

#include "core/value.hpp"

// The answers that read better as prose than as a table.
namespace kw::api {

struct Style {
  bool colour = false;
  bool wide = false;  // every change, with its whole values
};

// Each gives lines that are safe to print. The arguments are items of the lists of the same names.
std::string history_text(const Value& item, const Style& style);
std::string folded_text(int64_t count, const Style& style);
std::string explanation_text(const Value& item, const Style& style);
std::string actor_text(const Value& profile, const Style& style);

}  // namespace kw::api
