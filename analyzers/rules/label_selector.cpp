#include "analyzers/rules/label_selector.hpp"

#include <algorithm>

namespace kw::rules {
namespace {

bool meets(const Value& requirement, const Value& labels) {
  const Value* label = labels.find(requirement["key"].as_string());
  const std::string_view relation = requirement["operator"].as_string();
  if (relation == "Exists") return label != nullptr;
  if (relation == "DoesNotExist") return label == nullptr;
  const List& values = requirement["values"].items();
  const bool listed = label != nullptr && std::ranges::contains(values, *label);
  return relation == (listed ? "In" : "NotIn");
}

}  // namespace

bool selects(const Value& selector, const Value& labels) {
  const Members& exact = selector["matchLabels"].members();
  const List& requirements = selector["matchExpressions"].items();
  return std::all_of(exact.begin(), exact.end(),
                     [&](const Member& label) { return labels[label.key] == label.value; }) &&
         std::all_of(requirements.begin(), requirements.end(), [&](const Value& one) { return meets(one, labels); });
}

}  // namespace kw::rules
