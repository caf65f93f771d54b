#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analyzers/rules/document.hpp"
#include "analyzers/rules/match.hpp"

namespace kw::rules {

using Marks = std::vector<std::pair<std::string, Time>>;

// The request that a rule's test case describes. docs/writing-rules.md gives the keys.
class StagedRequest final : public Facts {
 public:
  // `script` is the case with its defaults. The requests of one case share `marks`. Throws Error.
  StagedRequest(Value script, Value fixtures, Marks& marks, Time time);
  StagedRequest(const StagedRequest&) = delete;

  const Target& target() const { return target_; }

  std::optional<Value> object() override { return shown("object", object_); }
  std::optional<Value> old_object() override { return shown("oldObject", old_object_); }
  std::optional<Value> changes() override;
  Value event() override;
  Value actor() override;
  Value granted_by() override { return script_["grantedBy"]; }
  Value last_set_by(std::string_view pointer) override;
  Value get(std::string_view group, std::string_view resource, std::string_view ns, std::string_view name) override;
  List list(std::string_view group, std::string_view resource, std::string_view ns) override;
  List grants_used() override { return script_["grantsUsed"].items(); }
  void mark(std::string_view key) override { marks_.emplace_back(key, time_); }
  int64_t count_marks(std::string_view key, Duration within, int64_t limit) override;

 private:
  Value resolve(const Value& fixture) const;
  std::optional<Value> shown(const char* name, const Value& value) const;
  void aim();

  Value script_, fixtures_;
  Marks& marks_;
  Time time_;
  ResourcePattern resource_;
  Value object_, old_object_;
  std::string object_text_;
  Target target_;
};

}  // namespace kw::rules
