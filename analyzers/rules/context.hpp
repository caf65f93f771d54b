#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string>

#include "analyzers/rules/subject.hpp"

namespace kw::rules {

// One request while rules judge it: asks Facts for each thing once, and derives what several rules share.
class Context {
 public:
  Context(const Target& target, Facts& facts) : target_(target), facts_(facts) {}

  const Target& target() const { return target_; }
  Facts& facts() { return facts_; }

  const std::optional<Value>& object();
  const std::optional<Value>& old_object();
  const Value& event();
  const Value& actor();
  // An AdmissionRequest without its objects, plus `verb` and `cluster`. A missed write has an empty `userInfo`.
  const Value& request();
  // Whether authentication or authorization refused the request, so that admission never saw it.
  bool refused_before_admission();

  // Whether an earlier request, within the duration, was noted under `key`. Notes this one.
  bool seen_before(std::string_view key, Duration within);

  // For fallback rules: the {"rule", "reason"} of each guarding rule that lacked a body.
  List unseen;

  // Memory that lasts as long as this context, for rules that share work. `owner` is any address that names it.
  std::shared_ptr<void>& scratch(const void* owner) { return scratch_[owner]; }

 private:
  const Target& target_;
  Facts& facts_;
  std::optional<std::optional<Value>> object_, old_object_;
  std::optional<Value> event_, actor_, request_;
  absl::flat_hash_map<const void*, std::shared_ptr<void>> scratch_;
};

}  // namespace kw::rules
