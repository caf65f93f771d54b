#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

// Finds and compares the fields of objects. Places are JSON Pointers.
namespace kw::rules {

struct Field {
  std::string path;
  Value value;
};

// What stands at a pointer in which the key "*" means every item or member.
std::vector<Field> select_fields(const Value& root, std::string_view pattern);

// `pointer` with each list index replaced by that item's key (its name, say) or else by "*", so that it names the
// same field however lists are ordered.
std::string keyed_path(const Value& root, std::string_view pointer);

// The keys of `sent` that `stored` lacks, but for patch directives and empty values. List items pair up by key.
std::vector<Field> missing_fields(const Value& sent, const Value& stored);

// Whether this patch singles out what `stored` has at `pointer`, rather than repeating a whole manifest or list.
bool patch_sets(const Value& patch, const Value& stored, std::string_view pointer);

}  // namespace kw::rules
