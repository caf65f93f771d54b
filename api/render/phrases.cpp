#include "api/render/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/time.hpp"

namespace kw::api {
namespace {

constexpr size_t value_width_in_tables = 40;

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

std::string user_phrase(std::string_view name) {
  constexpr std::string_view account = "system:serviceaccount:";
  return name.starts_with(account) ? fmt::format("sa:{}", name.substr(account.size())) : std::string(name);
}

std::string own_changes_phrase(const Value& record, std::string_view path) {
  const std::string_view verb = record["verb"].as_string();
  const Value& changes = record["changes"];
  const bool applied = record["outcome"].as_string() == "applied";
  if (verb.starts_with("delete")) return applied ? "deleted" : "";
  if (changes.is_null()) return "(not shown in the log)";
  if (creates(record)) {
    return fmt::format("{} {}", applied ? "created with" : "asked for", counted(std::ssize(changes.items()), "field"));
  }
  return changes.items().empty() ? "(none)" : main_change_phrase(changes.items(), path);
}

}  // namespace

size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string shortened(std::string text, size_t width) {
  if (width_of(text) <= width) return text;
  size_t end = 0;
  for (size_t kept = 0; kept < width - 3 || !starts_character(text[end]); ++end) kept += starts_character(text[end]);
  text.resize(end);
  return text + "...";
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool creates(const Value& record) {
  return record["verb"].as_string() == "create" ? record["subresource"].is_null() : record["code"].as_int() == 201;
}

std::string time_to_the_second(const Value& time) {
  return time.is_null() ? "" : fmt::format("{}Z", time.as_string().substr(0, 19));
}

std::string object_phrase(const Value& record) {
  const Value& object = record["object"];
  std::string phrase(object["resource"].as_string());
  if (phrase.empty()) return std::string(record["requestURI"].as_string());
  for (const Value* part : {&object["namespace"], &object["name"], &record["subresource"]}) {
    if (!part->as_string().empty()) phrase.append("/").append(part->as_string());
  }
  return phrase;
}

std::string actor_phrase(const Value& actor) {
  if (actor.is_null()) return "(unknown)";
  std::string phrase = user_phrase(actor["name"].as_string());
  if (!actor["as"].as_string().empty()) phrase += " as " + user_phrase(actor["as"].as_string());
  const std::string_view confidence = actor["confidence"].as_string();
  return confidence == "proven" ? phrase : fmt::format("{} ({})", phrase, confidence);
}

std::string change_phrase(const Value& change, size_t value_width) {
  const auto side = [&](std::string_view key) {
    return change.find(key) != nullptr ? shortened(to_json(change[key]), value_width) : "(unset)";
  };
  return fmt::format("{}: {} -> {}", change["path"].as_string(), side("old"), side("new"));
}

// Changes come sorted by path, so labels and annotations would otherwise hide the spec.
std::string main_change_phrase(const List& changes, std::string_view path) {
  const auto telling = std::ranges::min_element(changes, {}, [&](const Value& change) {
    return std::pair(!is_within(change["path"].as_string(), path), is_within(change["path"].as_string(), "/metadata"));
  });
  const std::string first = change_phrase(*telling, value_width_in_tables);
  return changes.size() == 1 ? first : fmt::format("{} (+{} more)", first, changes.size() - 1);
}

std::string changes_phrase(const Value& record, std::string_view path) {
  std::string phrase = own_changes_phrase(record, path);
  if (record["gap"].is_null()) return phrase;
  const List& missed = record["gap"]["changes"].items();
  if (record["actor"].is_null()) return phrase + " [by a write that the log missed]";
  return fmt::format("{} [after a gap in the log{}]", phrase,
                     missed.empty() ? "" : ", in which someone unknown changed " + main_change_phrase(missed));
}

std::string deed_phrase(const Value& record) {
  const std::string deed = fmt::format("{} {}", record["verb"].as_string(), object_phrase(record));
  const std::string_view outcome = record["outcome"].as_string();
  if (outcome == "denied") return fmt::format("was refused ({}): {}", record["code"].as_int(), deed);
  if (outcome == "failed") return fmt::format("failed ({}) to {}", record["code"].as_int(), deed);
  if (outcome == "applied") return "did " + deed;
  return fmt::format("asked to {} ({})", deed, outcome.empty() ? "no answer is logged" : outcome);
}

std::string revert_phrase(const Value& record) {
  const Value& revert = record["reverted"];
  if (revert.is_null()) return "";
  return fmt::format("{} reverted this {} later", actor_phrase(revert["actor"].without("as")),
                     format_duration(static_cast<Duration>(revert["afterSeconds"].as_double() * one_second)));
}

}  // namespace kw::api
