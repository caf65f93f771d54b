#include "analyzers/rules/windows.hpp"

#include "analyzers/rules/pack.hpp"
#include "core/json.hpp"

namespace kw::rules {
namespace {

Duration parse_window(std::string_view text) {
  const Duration within = parse_duration(text).value_or(0);
  if (within <= 0) throw Error("'{}' is not a length of time; write 90s, 10m or 7d", text);
  return within;
}

// Empty where the expression gives null or no answer.
std::string mark_key(std::string_view rule, std::string_view purpose, const cel::Program& by, Evaluator& evaluator) {
  const Value value = evaluator.value(by).value_or(Value());
  return value.is_null() ? "" : fmt::format("{}\n{}\n{}", rule, purpose, to_json(value));
}

// Marks only what it reports, so that something that goes on is reported once a window.
bool first_in_window(const std::string& key, Duration within, Facts& facts) {
  if (facts.count_marks(key, within, 1) > 0) return false;
  facts.mark(key);
  return true;
}

}  // namespace

Windows::Windows(const cel::Environment& environment, const PackRule& rule)
    : sequence_(parse(environment, rule.field("sequence"), {"by", "within", "first"})),
      threshold_(parse(environment, rule.field("threshold"), {"by", "within", "count", "distinct"})),
      first_seen_(parse(environment, rule.field("firstSeen"), {"by", "within"})),
      once_(parse(environment, rule.field("once"), {"by", "within"})) {
  if (sequence_.by) rule.field("sequence").require("first");
  if (threshold_.by) rule.field("threshold").require("count");
}

Windows::Window Windows::parse(const cel::Environment& environment, const Node& node,
                               const std::vector<std::string_view>& keys) {
  node.allow_keys(keys);
  if (node.value().is_null()) return {};
  return {.by = compile(environment, node.require("by")),
          .within = node.require("within").parsed(parse_window),
          .first = compile(environment, node["first"]),
          .count = compile(environment, node["count"]),
          .distinct = compile(environment, node["distinct"])};
}

bool Windows::opens_sequence(std::string_view rule, Evaluator& evaluator) const {
  if (!sequence_.by || !sequence_.first || !evaluator.holds(*sequence_.first)) return false;
  const std::string key = mark_key(rule, "first", *sequence_.by, evaluator);
  if (!key.empty()) evaluator.scope().request().facts().mark(key);
  return true;
}

bool Windows::reaches_threshold(std::string_view rule, Evaluator& evaluator) const {
  if (!threshold_.by || !threshold_.count) return true;
  Facts& facts = evaluator.scope().request().facts();
  const std::string key = mark_key(rule, "count", *threshold_.by, evaluator);
  if (key.empty()) return false;
  if (threshold_.distinct &&
      !first_in_window(mark_key(key, "distinct", *threshold_.distinct, evaluator), threshold_.within, facts)) {
    return false;
  }
  const int64_t needed = evaluator.value(*threshold_.count).value_or(Value()).as_int() - 1;
  if (needed < 0) {
    evaluator.note(cel::Result::error("a threshold's count must be a whole number from 1 up"));
    return false;
  }
  const bool reached = needed == 0 || facts.count_marks(key, threshold_.within, needed) >= needed;
  facts.mark(key);
  return reached && first_in_window(key + "\nreported", threshold_.within, facts);
}

bool Windows::admit(std::string_view rule, Evaluator& evaluator) const {
  Facts& facts = evaluator.scope().request().facts();
  if (sequence_.by) {
    const std::string key = mark_key(rule, "first", *sequence_.by, evaluator);
    if (key.empty() || facts.count_marks(key, sequence_.within, 1) == 0) return false;
  }
  if (!reaches_threshold(rule, evaluator)) return false;
  if (first_seen_.by) {
    const std::string key = mark_key(rule, "seen", *first_seen_.by, evaluator);
    if (!key.empty() && evaluator.scope().request().seen_before(key, first_seen_.within)) return false;
  }
  const std::string key = once_.by ? mark_key(rule, "once", *once_.by, evaluator) : "";
  return key.empty() || first_in_window(key, once_.within, facts);
}

}  // namespace kw::rules
