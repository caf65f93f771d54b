#include "ingest/envelopes/salvage.hpp"

#include <simdjson.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "core/json.hpp"
#include "ingest/limits.hpp"
#include "ingest/split/scanner.hpp"

namespace kw::ingest {
namespace {

constexpr std::string_view unreadable_prefix = "kubewitness.io/unreadable: ";
constexpr int max_repair_depth = 6;
constexpr size_t max_harmless_bytes = 4096;

bool is_body(std::string_view key) {
  return key == "requestObject" || key == "responseObject" || key == "RequestObject" || key == "ResponseObject" ||
         key == "request" || key == "response";
}

// The length of the character or escape that `text` starts with, or 0 if it is no Unicode.
size_t character_length(std::string_view text) {
  const auto is_surrogate = [&](size_t at, std::string_view third_digits) {
    return text.size() >= at + 6 && text.substr(at, 2) == "\\u" && (text[at + 2] | 0x20) == 'd' &&
           third_digits.contains(text[at + 3]);
  };
  if (is_surrogate(0, "89abAB") && is_surrogate(6, "cdefCDEF")) return 12;
  if (is_surrogate(0, "89abcdefABCDEF")) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead == '\\' ? 2 : 1;
  const std::string_view character = text.substr(0, std::countl_one(lead));
  return simdjson::validate_utf8(character.data(), character.size()) ? character.size() : 0;
}

std::string with_valid_characters(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const size_t length = character_length(text);
    valid += length > 0 ? text.substr(0, length) : "\xef\xbf\xbd";
    text.remove_prefix(std::min(text.size(), length > 0 ? length : text[0] == '\\' ? 6 : 1));
  }
  return valid;
}

class Repairer {
 public:
  bool add_value(std::string_view text, int depth) {
    if (depth > 0 && fault(text) == simdjson::SUCCESS) {
      out += text;
      return true;
    }
    if (!text.starts_with('{') || depth == max_repair_depth) {
      const std::string valid = with_valid_characters(text);
      out += valid;
      return fault(valid) == simdjson::SUCCESS;
    }
    out += '{';
    const bool whole = for_each_raw_member(text, [&](const RawMember& member) { return add_member(member, depth); });
    out += '}';
    return whole;
  }

  bool add_member(const RawMember& member, int depth) {
    if (!member.whole || has_more_values(member.value, max_event_values)) return false;
    add_key(member.key);
    if (!is_body(member.key)) return add_value(member.value, depth + 1);
    // The brackets stand for the objects around the body, which count towards the limit on nesting.
    const std::string nested = std::string(depth + 1, '[').append(member.value).append(depth + 1, ']');
    const simdjson::error_code error = fault(nested);
    out += error == simdjson::SUCCESS ? std::string(member.value) : unreadable_json(simdjson::error_message(error));
    return true;
  }

  void add_key(std::string_view key) {
    if (!out.ends_with('{')) out += ',';
    out.append(1, '"').append(with_valid_characters(key)).append("\":");
  }

  std::string out;

 private:
  simdjson::error_code fault(std::string_view text) { return parser_.parse(text.data(), text.size()).error(); }

  simdjson::dom::parser parser_;
};

}  // namespace

std::string unreadable_json(std::string_view cause) { return to_json(std::string(unreadable_prefix).append(cause)); }

std::optional<std::string_view> unreadable_cause(std::string_view text) {
  return text.starts_with(unreadable_prefix) ? std::optional(text.substr(unreadable_prefix.size())) : std::nullopt;
}

std::optional<std::string> repair(std::string_view text) {
  const auto extent = ValueScanner().scan(text);
  if (!extent || !extent->closed || extent->length != text.size()) return std::nullopt;
  Repairer repairer;
  return repairer.add_value(text, 0) ? std::optional(std::move(repairer.out)) : std::nullopt;
}

std::optional<std::string> salvage_cut_event(std::string_view text, Cut cut, std::string_view cause) {
  Repairer repairer;
  repairer.out = "{";
  bool is_event = false, is_sound = true;
  for_each_raw_member(text, [&](const RawMember& member) {
    is_event |= member.key == "auditID";
    if (is_body(member.key) && (cut != Cut::end || !member.whole)) {
      repairer.add_key(member.key);
      repairer.out += unreadable_json(cause);
      return cut != Cut::middle;
    }
    return member.whole && (is_sound = repairer.add_member(member, 0));
  });
  if (!is_event || !is_sound) return std::nullopt;

  // Only annotations follow the last such key, and their text is escaped.
  const size_t times = cut == Cut::middle ? text.rfind(R"("requestReceivedTimestamp":)") : std::string_view::npos;
  if (times != std::string_view::npos) {
    const std::string end = std::string("{").append(text.substr(times));
    for_each_raw_member(end, [&](const RawMember& member) { return repairer.add_member(member, 0); });
  }
  return std::move(repairer.out += '}');
}

bool is_harmless(std::string_view text) {
  static constexpr std::string_view risks[] = {"Object\"", "\"message\"", "ata\"", "oken", "ecret", "webhook"};
  return (text.starts_with(R"({"kind":"Event",)") || text.starts_with(R"({"level":)")) &&
         text.size() <= max_harmless_bytes && simdjson::validate_utf8(text.data(), text.size()) &&
         !text.contains('\0') &&
         std::ranges::none_of(risks, [&](std::string_view risk) { return contains(text, risk); });
}

}  // namespace kw::ingest
