#include "core/yaml.hpp"

#include <absl/strings/numbers.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace kw {
namespace {

// Aliases let a few lines expand without bound.
constexpr int64_t max_expanded_bytes = int64_t{96} << 20;
constexpr int max_depth = 512;

// kubectl follows YAML 1.1, where "yes" and "off" are booleans and a leading 0 means octal.
Value typed_scalar(const std::string& text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N"})) return false;
  if (text.find_first_not_of("0123456789+-.eE") != std::string::npos) return text;
  const bool octal = text.size() > 1 && text[0] == '0';
  int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), integer, octal ? 8 : 10);
  if (error == std::errc() && *end == '\0') return integer;
  if (double real = 0; absl::SimpleAtod(text, &real) && std::isfinite(real)) return real;
  return text;
}

Value convert(const YAML::Node& node, int depth, int64_t& budget) {
  budget -= static_cast<int64_t>(sizeof(Member) + (node.IsScalar() ? node.Scalar().size() : 0));
  if (budget < 0 || depth > max_depth) throw YAML::Exception(node.Mark(), "the document is too large or too deep");
  if (node.IsScalar()) return node.Tag() == "?" ? typed_scalar(node.Scalar()) : Value(node.Scalar());
  if (node.IsSequence()) {
    List items;
    for (const auto& item : node) items.push_back(convert(item, depth + 1, budget));
    return Value::list(std::move(items));
  }
  if (!node.IsMap()) return {};
  Members members;
  for (const auto& entry : node) {
    budget -= static_cast<int64_t>(entry.first.Scalar().size());
    Value value = convert(entry.second, depth + 1, budget);
    if (entry.first.Scalar() != "<<" || entry.first.Tag() != "?") {
      members.push_back({entry.first.Scalar(), std::move(value)});
      continue;
    }
    for (const Value& base : value.is_list() ? value.items() : List{value}) {
      members.insert(members.begin(), base.members().begin(), base.members().end());
    }
  }
  return Value::map(std::move(members));
}

void emit_string(YAML::Emitter& out, const std::string& text) {
  const bool plain = typed_scalar(text).is_string() &&
                     (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') &&
                     std::all_of(text.begin(), text.end(), [](char letter) { return letter >= ' ' && letter <= '~'; });
  if (!plain) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Value& value) {
  if (value.is_map()) {
    out << (value.members().empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const Member& member : value.members()) {
      emit_string(out << YAML::Key, member.key);
      emit(out << YAML::Value, member.value);
    }
    out << YAML::EndMap;
  } else if (value.is_list()) {
    out << (value.items().empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const Value& item : value.items()) emit(out, item);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    emit_string(out, std::string(value.as_string()));
  } else if (value.is_null()) {
    out << YAML::Null;
  } else if (value.opaque() != nullptr) {
    emit(out, value.opaque()->to_json());
  } else {
    out << to_json(value);
  }
}

}  // namespace

Value to_value(const YAML::Node& node) {
  int64_t budget = max_expanded_bytes;
  return convert(node, 0, budget);
}

std::vector<Value> parse_yaml(std::string_view text, std::string_view source) {
  try {
    std::vector<Value> documents;
    for (const YAML::Node& node : YAML::LoadAll(std::string(text))) {
      if (!node.IsNull()) documents.push_back(to_value(node));
    }
    return documents;
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}:{}: {}", source, error.mark.line + 1, error.mark.column + 1, error.msg);
  }
}

std::string to_yaml(const Value& value) {
  YAML::Emitter out;
  emit(out, value);
  return std::string(out.c_str(), out.size()) + '\n';
}

}  // namespace kw
