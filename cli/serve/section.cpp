#include "cli/serve/section.hpp"

#include <absl/strings/ascii.h>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace kw::cli {
namespace {

std::string key_of(std::string_view flag, const std::string& section) {
  if (flag.starts_with(section + '-')) flag.remove_prefix(section.size() + 1);
  std::string key;
  for (size_t i = 0; i < flag.size(); ++i) key += flag[i] == '-' ? absl::ascii_toupper(flag[++i]) : flag[i];
  return key;
}

}  // namespace

Section::Section(Value map, std::string name, const std::vector<std::string_view>& known_keys)
    : map_(std::move(map)), name_(std::move(name)) {
  require_known_keys(map_, known_keys, name_);
}

Section Section::section(std::string_view key, const std::vector<std::string_view>& known_keys) const {
  return {map_[key], fmt::format("{}.{}", name_, key), known_keys};
}

std::string Section::scalar(const Value& value, std::string_view key) const {
  if (value.is_map() || value.is_list()) fail(key, "expected a single value");
  return value.is_null() ? "" : to_text(value);
}

std::string Section::text(std::string_view key) const { return scalar(map_[key], key); }

std::vector<std::string> Section::texts(std::string_view key) const {
  if (has(key) && !map_[key].is_list()) return {text(key)};
  std::vector<std::string> result;
  for (const Value& item : map_[key].items()) result.push_back(scalar(item, key));
  return result;
}

std::map<std::string, std::string> Section::text_map(std::string_view key) const {
  if (has(key) && !map_[key].is_map()) fail(key, "expected a map");
  std::map<std::string, std::string> result;
  for (const Member& member : map_[key].members()) result[member.key] = scalar(member.value, key);
  return result;
}

Duration Section::duration(std::string_view key, Duration fallback) const {
  if (!has(key)) return fallback;
  const std::optional<Duration> parsed = text(key) == "0" ? 0 : parse_duration(text(key));
  if (!parsed || *parsed < 0) fail(key, fmt::format("'{}' is not a duration, such as 30s, 2h or 90d", text(key)));
  return *parsed;
}

std::string Section::secret(std::string_view key) const { return has(key) ? read_secret(text(key)) : ""; }

void Section::fail(std::string_view key, std::string_view problem) const {
  throw Error("{}.{}: {}", name_, key, problem);
}

Section fill_from_config(Arguments& arguments, const std::string& name, const std::vector<Option>& options,
                         std::vector<std::string_view> other_keys) {
  std::map<std::string, const Option*> by_key;
  for (const Option& option : options) {
    other_keys.emplace_back(by_key.emplace(key_of(option.names.substr(2), name), &option).first->first);
  }
  Section section(arguments.config[name], name, other_keys);
  for (const auto& [key, option] : by_key) {
    std::vector<std::string>& values = arguments.values[option->names.substr(2)];
    if (!values.empty() || !section.has(key)) continue;
    if (option->takes == Option::Takes::nothing && !section[key].is_bool()) section.fail(key, "expected true or false");
    if (option->takes == Option::Takes::nothing && !section[key].as_bool()) continue;
    values = option->takes == Option::Takes::many ? section.texts(key) : std::vector{section.text(key)};
  }
  return section;
}

}  // namespace kw::cli
