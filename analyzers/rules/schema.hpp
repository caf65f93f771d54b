#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/fields.hpp"

// The fields of PodTemplateSpec and of the types inside it, from schemas/pod_template.json.
namespace kw::rules {

struct UnknownField {
  Field field;
  std::string key;
  std::string hint;  // where the key belongs, or its nearest spelling, or ""
};

bool has_schema(std::string_view type);

// The keys, at any depth of `within`, that a value of this type cannot have.
std::vector<UnknownField> unknown_fields(const Field& within, std::string_view type);

}  // namespace kw::rules
