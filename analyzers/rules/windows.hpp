#pragma once

#include <optional>
#include <string_view>

#include "analyzers/rules/expression.hpp"

namespace kw::rules {

class PackRule;

// A rule's memory of earlier requests, in event time: its `sequence`, `threshold`, `firstSeen` and `once`.
// The state is all in the marks of Facts.
class Windows {
 public:
  Windows() = default;
  // Throws Error.
  Windows(const cel::Environment& environment, const PackRule& rule);

  // Whether this request is the first step of the sequence, which is noted and judged no further.
  bool opens_sequence(std::string_view rule, Evaluator& evaluator) const;
  // Notes a request that broke the rule's checks, and says whether it is to be reported.
  bool admit(std::string_view rule, Evaluator& evaluator) const;

 private:
  struct Window {
    std::optional<cel::Program> by;  // requests with equal values belong together
    Duration within = 0;
    std::optional<cel::Program> first;            // of a sequence
    std::optional<cel::Program> count, distinct;  // of a threshold
  };

  static Window parse(const cel::Environment& environment, const Node& node, const std::vector<std::string_view>& keys);
  bool reaches_threshold(std::string_view rule, Evaluator& evaluator) const;

  Window sequence_, threshold_, first_seen_, once_;
};

}  // namespace kw::rules
