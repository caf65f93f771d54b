// Semantic versions (semver.org, 2.0.0).
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

using enum Type;

// Longer text is no version, which keeps comparing two of them cheap.
constexpr size_t max_version_length = 1'024;

bool is_numeric(const std::string& identifier) {
  return identifier.find_first_not_of("0123456789") == std::string::npos;
}

// Numbers come before words, and a shorter number is a smaller one.
std::strong_ordering compare_identifiers(const std::string& a, const std::string& b) {
  const auto rank = [](const std::string& identifier) { return is_numeric(identifier) ? identifier.size() : SIZE_MAX; };
  return rank(a) != rank(b) ? rank(a) <=> rank(b) : a <=> b;
}

struct Version {
  static constexpr Type type = Type::semver;
  std::string text;
  std::array<uint64_t, 3> numbers{};
  std::vector<std::string> prerelease;

  std::strong_ordering compare(const Version& other) const {
    if (numbers != other.numbers) return numbers <=> other.numbers;
    if (prerelease.empty() != other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
    return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(), other.prerelease.begin(),
                                                  other.prerelease.end(), compare_identifiers);
  }
  bool operator==(const Version& other) const { return std::is_eq(compare(other)); }
  Value to_json() const { return text; }
};

std::optional<Version> parse_strict(std::string text) {
  static const RE2 shape(
      R"((0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([[:alnum:]-]+(?:\.[[:alnum:]-]+)*))?(?:\+[[:alnum:]-]+(?:\.[[:alnum:]-]+)*)?)");
  Version version{.text = std::move(text)};
  auto& [major, minor, patch] = version.numbers;
  std::string prerelease;
  if (!RE2::FullMatch(version.text, shape, &major, &minor, &patch, &prerelease)) return std::nullopt;
  version.prerelease = absl::StrSplit(prerelease, '.', absl::SkipEmpty());
  const auto padded = [](const std::string& one) { return one.size() > 1 && one[0] == '0' && is_numeric(one); };
  return std::ranges::any_of(version.prerelease, padded) ? std::nullopt : std::optional(std::move(version));
}

// Drops a "v" and leading zeros, and fills in a missing minor or patch number.
std::string normalized(std::string_view text) {
  static const RE2 short_form(R"(v?0*(\d+)(?:\.0*(\d+))?)");
  static const RE2 full_form(R"(v?0*(\d+)\.0*(\d+)\.0*(\d.*))");
  std::string major, minor, rest = "0";
  if (!RE2::FullMatch(text, short_form, &major, &minor) && !RE2::FullMatch(text, full_form, &major, &minor, &rest)) {
    return "";
  }
  return fmt::format("{}.{}.{}", major, minor.empty() ? "0" : minor, rest);
}

std::optional<Version> parse_version(Call& call) {
  if (call.text(0).size() > max_version_length) return std::nullopt;
  return parse_strict(call.size() > 1 && call[1].as_bool() ? normalized(call.text(0)) : std::string(call.text(0)));
}

Value string_to_version(Call& call) {
  auto version = parse_version(call);
  return version ? box(std::move(*version)) : call.fail("'{}' is not a semantic version such as '1.2.3'", call.text(0));
}

Value is_version(Call& call) { return parse_version(call).has_value(); }

template <size_t index>
Value number(Call& call) {
  return call.as<Version>(0).numbers[index];
}

int order(Call& call) {
  const std::strong_ordering ordering = call.as<Version>(0).compare(call.as<Version>(1));
  return std::is_gt(ordering) - std::is_lt(ordering);
}

}  // namespace

void add_semver(Library& library) {
  library.global("semver", {string}, string_to_version);
  library.global("semver", {string, boolean}, string_to_version);
  library.global("isSemver", {string}, is_version);
  library.global("isSemver", {string, boolean}, is_version);
  library.member("major", {semver}, number<0>);
  library.member("minor", {semver}, number<1>);
  library.member("patch", {semver}, number<2>);
  add_ordering<order>(library, semver);
}

}  // namespace kw::cel
