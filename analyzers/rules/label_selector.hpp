#pragma once

#include "core/value.hpp"

namespace kw::rules {

// Whether a LabelSelector takes in these labels. One without requirements takes in everything.
bool selects(const Value& selector, const Value& labels);

}  // namespace kw::rules
