#include "api/render/narratives.hpp"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <limits>

#include "api/render/phrases.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace kw::api {
namespace {

constexpr size_t max_changes = 20;
constexpr size_t max_value_width = 160;
constexpr size_t max_usages = 8;

// Select Graphic Rendition codes.
enum class Ink : uint8_t { plain = 0, bold = 1, faint = 2, red = 31, green = 32, yellow = 33, magenta = 35, cyan = 36 };

// Every line goes through `printable` here, so the only escape sequences are our own.
class Text {
 public:
  explicit Text(const Style& style) : style_(style) {}

  template <class... Args>
  void line(Ink ink, fmt::format_string<Args...> format, Args&&... args) {
    const std::string safe = printable(fmt::format(format, std::forward<Args>(args)...));
    out_ += style_.colour && ink != Ink::plain ? fmt::format("\x1b[{}m{}\x1b[0m\n", static_cast<int>(ink), safe)
                                               : safe + '\n';
  }

  void blank() { out_ += '\n'; }
  void heading(std::string_view title) {
    blank();
    line(Ink::bold, "{}", title);
  }

  // Calls `show` for as many items as the style has room for.
  template <class Show>
  void some(const List& items, size_t room, Show show) {
    const size_t shown = style_.wide ? items.size() : std::min(items.size(), room);
    for (size_t i = 0; i < shown; ++i) show(items[i]);
    if (shown < items.size()) line(Ink::faint, "    ... and {} more; -o wide shows them", items.size() - shown);
  }

  void diff(const Value& changes) {
    const size_t width = style_.wide ? std::numeric_limits<size_t>::max() : max_value_width;
    some(changes.items(), max_changes, [&](const Value& change) {
      const std::string_view path = change["path"].as_string();
      if (const Value* was = change.find("old")) line(Ink::red, "  - {}: {}", path, shortened(to_json(*was), width));
      if (const Value* is = change.find("new")) line(Ink::green, "  + {}: {}", path, shortened(to_json(*is), width));
    });
  }

  // What a write did. The fields of a whole object that came or went are many, and say little.
  void changes_of(const Value& record) {
    const bool whole = creates(record) || record["verb"].as_string().starts_with("delete");
    if (record["changes"].is_null() && !whole) line(Ink::yellow, "    the log does not show what changed");
    if (!whole || style_.wide) diff(record["changes"]);
  }

  void violation(const Value& reference, bool by_nobody = false) {
    line(Ink::magenta, "  ! {} {}{}: {}", reference["severity"].as_string(), reference["rule"].as_string(),
         by_nobody ? ", by a write that the log missed" : "", reference["message"].as_string());
  }

  // Those of a record's violations that are its actor's, or those of the writes missed before it.
  void violations(const Value& references, bool by_nobody) {
    for (const Value& each : references.items()) {
      if (each["missed"].as_bool() == by_nobody) violation(each);
    }
  }

  std::string take() { return std::move(out_); }

 private:
  const Style& style_;
  std::string out_;
};

void add_gap(Text& text, const Value& record) {
  text.blank();
  text.line(Ink::yellow, "GAP  a write that the log missed, by someone unknown");
  text.line(Ink::faint, "    {}", record["gap"]["reason"].as_string());
  text.diff(record["gap"]["changes"]);
  text.violations(record["violations"], true);
}

std::string listed(const Value& texts) { return absl::StrJoin(texts.as_strings(), ", "); }

std::string period(const Value& tally) {
  return fmt::format("{} to {}", time_to_the_second(tally["firstSeen"]), time_to_the_second(tally["lastSeen"]));
}

void add_activities(Text& text, std::string_view title, const Value& activities) {
  if (activities.items().empty()) return;
  text.heading(title);
  for (const Value& each : activities.items()) {
    const Value actor = each["as"] == each["name"] ? each.without("as") : each;
    text.line(Ink::plain, "  {}, by {} ({}): {}, {}, {}", actor_phrase(actor), each["via"].as_string(),
              each["origin"].as_string(), counted(each["events"].as_int(), "event"),
              counted(each["edits"].as_int(), "edit"), period(each));
    for (const Value& evidence : each["evidence"].items()) text.line(Ink::faint, "    {}", evidence.as_string());
  }
}

void add_usages(Text& text, std::string_view title, const Value& usages) {
  if (usages.items().empty()) return;
  text.heading(title);
  text.some(usages.items(), max_usages, [&](const Value& each) {
    const std::string_view value = each["value"].as_string();
    text.line(Ink::plain, "  {}: {}, {}", value.empty() ? "(not logged)" : value,
              counted(each["events"].as_int(), "event"), period(each));
  });
}

}  // namespace

std::string folded_text(int64_t count, const Style& style) {
  Text text(style);
  if (count == 0) return "";
  text.line(Ink::faint, "    ... {} by controllers; --status shows all", counted(count, "routine write"));
  text.blank();
  return text.take();
}

std::string history_text(const Value& item, const Style& style) {
  Text text(style);
  const std::string_view kind = item["kind"].as_string(), time = item["time"].as_string();
  if (kind == "baseline") {
    text.line(Ink::bold, "{}  known state, from a baseline or kept by pruning", time);
  } else {
    text.line(Ink::bold, "{}  {}  {}  {}", time, kind == "attempt" ? item["outcome"].as_string() : kind,
              item["origin"].as_string(), actor_phrase(item["actor"]));
    const std::string_view subresource = item["subresource"].as_string(), client = item["actor"]["client"].as_string();
    text.line(Ink::faint, "    {}{}{}{}{}, audit ID {}", item["verb"].as_string(), subresource.empty() ? "" : " /",
              subresource, client.empty() ? "" : " with ", client, item["auditID"].as_string());
    text.changes_of(item);
    text.violations(item["violations"], false);
  }
  if (!item["reverted"].is_null()) text.line(Ink::cyan, "  < {}", revert_phrase(item));
  if (!item["gap"].is_null()) add_gap(text, item);
  text.blank();
  return folded_text(item["folded"].as_int(), style) + text.take();
}

std::string explanation_text(const Value& item, const Style& style) {
  Text text(style);
  const Value& request = item["request"];
  text.line(Ink::bold, "{} {}", actor_phrase(request["actor"]), deed_phrase(request));
  text.line(Ink::plain, "  origin {}, {}, in cluster {}", request["origin"].as_string(),
            request["actor"]["confidence"].as_string(), request["cluster"].as_string());
  for (const Value& evidence : request["actor"]["evidence"].items())
    text.line(Ink::plain, "  {}", evidence.as_string());
  if (request["actor"]["shared"].as_bool()) text.line(Ink::yellow, "  the name is that of a shared credential");
  if (const Value& grant = request["grantedBy"]; !grant.is_null()) {
    text.line(Ink::plain, "  allowed by {} of {}", grant["binding"].as_string(), grant["role"].as_string());
  }
  if (request.find("changes") != nullptr) text.changes_of(request);

  text.heading("Chain");
  for (const Value& link : item["chain"].items()) {
    const std::string_view kind = link["link"].as_string();
    text.line(kind == "request" ? Ink::bold : Ink::plain, "  {}  {:<8}  {}", link["time"].as_string(), kind,
              link["summary"].as_string());
    std::string note = link["auditID"].is_null() ? "not in the log" : "audit ID " + to_text(link["auditID"]);
    for (const Value& each : link["violations"].items()) note += ", violates " + to_text(each["rule"]);
    text.line(Ink::faint, "{:41}{}", "", note);
  }

  if (!item["violations"].items().empty()) text.heading("Violations");
  for (const Value& violation : item["violations"].items()) {
    text.violation(violation, violation["actor"].is_null());
    if (!violation["advice"].is_null()) text.line(Ink::plain, "    {}", violation["advice"].as_string());
  }
  if (!item["notEvaluated"].items().empty()) text.heading("Not evaluated");
  for (const Value& each : item["notEvaluated"].items()) {
    text.line(Ink::yellow, "  {}: {}", each["rule"].as_string(), each["reason"].as_string());
  }
  return text.take();
}

std::string actor_text(const Value& profile, const Style& style) {
  Text text(style);
  text.line(Ink::bold, "{}{}", profile["name"].as_string(),
            profile["shared"].as_bool() ? " (a shared credential)" : "");
  text.line(Ink::plain, "  {}, {}, {}, {}", counted(profile["events"].as_int(), "event"),
            counted(profile["edits"].as_int(), "edit"), counted(profile["violations"].as_int(), "violation"),
            period(profile));
  if (!profile["groups"].items().empty()) text.line(Ink::plain, "  groups: {}", listed(profile["groups"]));
  add_activities(text, "Proven", profile["proven"]);
  add_activities(text, "Inferred or claimed", profile["inferred"]);
  add_activities(text, "Done by others as this identity", profile["byOthers"]);
  add_usages(text, "Credentials", profile["credentials"]);
  add_usages(text, "Clients", profile["userAgents"]);
  add_usages(text, "Addresses", profile["addresses"]);
  if (!profile["bindings"].items().empty()) text.heading("Bindings that allowed writes");
  text.some(profile["bindings"].items(), max_changes, [&](const Value& each) {
    text.line(Ink::plain, "  {} of {}, for {}, since {}", each["grantedBy"]["binding"].as_string(),
              each["grantedBy"]["role"].as_string(), each["as"].as_string(), time_to_the_second(each["firstUsed"]));
  });
  return text.take();
}

}  // namespace kw::api
