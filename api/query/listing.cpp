#include "api/query/listing.hpp"

#include <absl/strings/escaping.h>

#include <limits>

#include "core/json.hpp"

namespace kw::api {
namespace {

constexpr int64_t default_limit = 100;
// Counts are held in memory: about 100 bytes and the text for each group.
constexpr size_t max_groups = 1'000'000;
constexpr size_t max_group_bytes = 1024;

const std::map<std::string_view, std::string_view> count_shorthands = {
    {"actor", "actor == null ? null : actor.name"},
    {"client", "actor == null ? null : actor.client"},
    {"user", "event.user.username"},
    {"group", "object.group"},
    {"resource", "object.resource"},
    {"namespace", "object['namespace']"},
    {"name", "object.name"},
    {"object", "[object.resource, object['namespace'], object.name].filter(part, part != '').join('/')"},
    {"day", "time.substring(0, 10)"},
    {"hour", "time.substring(0, 13)"},
    {"minute", "time.substring(0, 16)"},
};

std::optional<cel::Program> compile(std::string_view parameter, const std::string& source, const Fields& fields) {
  if (source.empty()) return std::nullopt;
  cel::Environment environment;
  for (const std::string_view field : fields) environment.declare(std::string(field));
  return Parameters::parsed(parameter, source, [&](const std::string& text) { return environment.compile(text); });
}

std::string expand_shorthand(const std::string& field) {
  const auto shorthand = count_shorthands.find(field);
  return shorthand != count_shorthands.end() ? std::string(shorthand->second) : field;
}

bool parse_view(const std::string& view) {
  if (view != "full" && view != "summary") throw Error("unknown view '{}'; use full or summary", view);
  return view == "summary";
}

// A token names the last item of a page, so a list that grows meanwhile neither repeats nor skips an item.
std::string token_of(const Position& last) {
  return absl::WebSafeBase64Escape(to_json(Value::list({last.cursor.time, last.cursor.key, last.stored})));
}

store::Window parse_window(const Parameters& parameters) {
  const std::optional<int64_t> after = parameters.number("after");
  const std::string token = parameters.text("continue");
  if (token.empty()) return {.after = after};
  std::string text;
  const Value parts = absl::WebSafeBase64Unescape(token, &text) ? try_parse_json(text).value_or(Value()) : Value();
  if (parts.items().size() != 3) throw StatusError(bad_request, "continue: this is not a token that a list gave");
  if (after) return {.after = parts.items()[2].as_int()};
  return {.older_than = store::Cursor{parts.items()[0].as_int(), to_text(parts.items()[1])}};
}

}  // namespace

Listing::Listing(const Parameters& parameters, const Fields& fields, const Emit& emit)
    : emit_(emit),
      limit_(parameters.number("limit").value_or(default_limit)),
      is_summary_(parameters.get("view", parse_view, false)),
      window_(parse_window(parameters)),
      where_(compile("where", parameters.text("where"), fields)),
      count_by_(compile("countBy", expand_shorthand(parameters.text("countBy")), fields)) {}

size_t Listing::room() const {
  return limit_ > 0 ? static_cast<size_t>(limit_ - listed_) + 1 : std::numeric_limits<size_t>::max();
}

std::vector<cel::Mention> Listing::mentions() const {
  std::vector<cel::Mention> all = where_ ? where_->mentions() : std::vector<cel::Mention>();
  if (count_by_) all.insert(all.end(), count_by_->mentions().begin(), count_by_->mentions().end());
  return all;
}

bool Listing::accepts(Candidate& candidate) const {
  if (!where_) return true;
  const cel::Result result = where_->evaluate(candidate);
  if (result.value.is_bool()) return result.value.as_bool();
  if (result.ok() && !result.value.is_null()) {
    throw StatusError(bad_request, "where: the expression gives a {}, not true or false", cel::type_name(result.value));
  }
  ++undecided_;
  std::call_once(first_undecided_, [&] { undecided_reason_ = result.ok() ? "it gave null" : result.reason; });
  return false;
}

std::string Listing::group_of(Candidate& candidate) const {
  const Value value = count_by_ ? count_by_->evaluate(candidate).value : Value();
  std::string group = to_json(value);
  if (group.size() <= max_group_bytes) return group;
  throw StatusError(bad_request, "countBy: a value is longer than {} bytes; count by a part of it", max_group_bytes);
}

void Listing::count(const std::string& group, int64_t items) {
  counts_[group] += items;
  if (counts_.size() <= max_groups) return;
  throw StatusError(bad_request, "countBy: there are more than {} values; narrow the list", max_groups);
}

bool Listing::add(const Position& position, const std::function<Item()>& make) {
  cut_ = is_full();
  if (cut_) return false;
  wanted_ = emit_(make());
  ++listed_;
  last_ = position;
  return true;
}

bool Listing::offer(Candidate& candidate, const Position& position, const std::function<Item()>& make) {
  if (!accepts(candidate)) return true;
  if (!counts()) return add(position, make);
  count(group_of(candidate));
  return true;
}

void Listing::emit_counts() {
  std::vector<std::pair<int64_t, std::string_view>> groups;
  groups.reserve(counts_.size());
  for (const auto& [group, count] : counts_) groups.emplace_back(-count, group);
  std::ranges::sort(groups);
  for (const auto& group : groups) {
    const auto make = [&] { return Item{Value::map({{"count", -group.first}, {"value", parse_json(group.second)}})}; };
    if (!add({}, make)) return;
  }
}

Value Listing::finish() {
  emit_counts();
  Members metadata = {{"continue", cut_ && !counts() ? token_of(last_) : ""}};
  if (counts()) metadata.push_back({"groups", counts_.size()});
  if (undecided_ > 0) {
    metadata.push_back({"undecided", Value::map({{"count", undecided_.load()}, {"reason", undecided_reason_}})});
  }
  return Value::map(std::move(metadata));
}

}  // namespace kw::api
