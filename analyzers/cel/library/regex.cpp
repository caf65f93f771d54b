#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include "analyzers/cel/library/library.hpp"
#include "analyzers/cel/unicode.hpp"

namespace kw::cel {
namespace {

struct Regex {
  static constexpr Type type = Type::regex;
  std::shared_ptr<const RE2> compiled;

  bool operator==(const Regex& other) const = default;
  Value to_json() const { return compiled->pattern(); }
};

// Patterns that come from data, such as a policy's parameters, mostly repeat.
std::shared_ptr<const RE2> cached_regex(std::string_view pattern) {
  constexpr size_t capacity = 128;
  thread_local absl::flat_hash_map<std::string, std::shared_ptr<const RE2>> cache;
  if (cache.size() > capacity) cache.clear();
  auto& regex = cache[std::string(pattern)];
  if (!regex) {
    RE2::Options options;
    options.set_log_errors(false);
    options.set_max_mem(2 << 20);
    regex = std::make_shared<const RE2>(pattern, options);
  }
  return regex;
}

// Runs `search` with the second argument compiled. As in Kubernetes, it costs the text times the pattern.
template <Value (*search)(Call&, const RE2&)>
Value with_regex(Call& call) {
  const Value pattern = call[1].is_string() ? compile_regex(call.frame, call.text(1)) : call[1];
  if (call.frame.failed()) return {};
  const RE2& regex = *unbox<Regex>(pattern).compiled;
  const size_t weight = std::max<size_t>(regex.pattern().size() / 4, regex.ProgramSize() / 64) + 1;
  return call.frame.charge_bytes(call.text(0).size() * weight) ? search(call, regex) : Value();
}

std::optional<std::string_view> first_match(std::string_view text, size_t from, const RE2& regex) {
  re2::StringPiece match;
  if (!regex.Match(text, from, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return std::string_view(match.data(), match.size());
}

Value matches(Call& call, const RE2& regex) { return RE2::PartialMatch(call.text(0), regex); }

Value find(Call& call, const RE2& regex) { return first_match(call.text(0), 0, regex).value_or(""); }

Value find_all(Call& call, const RE2& regex) {
  const std::string_view text = call.text(0);
  const uint64_t limit = call.size() > 2 && call.integer(2) >= 0 ? call.integer(2) : UINT64_MAX;
  List found;
  size_t previous_end = std::string_view::npos;
  // Each search may read to the end of the text.
  for (size_t from = 0;
       from <= text.size() && found.size() < limit && call.frame.charge(1 + (text.size() - from) / 512);) {
    const auto match = first_match(text, from, regex);
    if (!match) break;
    const size_t end = match->data() + match->size() - text.data();
    if (end != previous_end) found.emplace_back(*match);  // Go skips an empty match right after another match
    from = match->empty() ? end + std::max<size_t>(first_character(text.substr(end)).size(), 1) : end;
    previous_end = end;
  }
  return Value::list(std::move(found));
}

}  // namespace

bool takes_pattern(std::string_view function) {
  return function == "matches" || function == "find" || function == "findAll";
}

Value compile_regex(Frame& frame, std::string_view pattern) {
  constexpr size_t refusal_cost = 20'000;  // finding that a pattern is too large takes milliseconds
  if (!frame.charge(pattern.size())) return {};
  auto regex = cached_regex(pattern);
  if (regex->error_code() == RE2::ErrorPatternTooLarge) frame.charge(refusal_cost);
  if (!regex->ok()) return frame.fail("invalid regular expression: {}", regex->error());
  frame.charge(regex->ProgramSize() / 8);
  return make<Regex>(std::move(regex));
}

void add_regex(Library& library) {
  for (const Type pattern : {Type::regex, Type::string}) {
    library.global("matches", {Type::string, pattern}, with_regex<matches>, Cost::own);
    library.member("matches", {Type::string, pattern}, with_regex<matches>, Cost::own);
    library.member("find", {Type::string, pattern}, with_regex<find>, Cost::own);
    library.member("findAll", {Type::string, pattern}, with_regex<find_all>, Cost::own);
    library.member("findAll", {Type::string, pattern, Type::integer}, with_regex<find_all>, Cost::own);
  }
}

}  // namespace kw::cel
