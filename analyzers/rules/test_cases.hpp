#pragma once

#include <string>
#include <vector>

namespace kw::rules {

struct TestReport {
  size_t rules = 0;
  size_t cases = 0;
  std::vector<std::string> failures;  // one line each
};

// Runs the `tests` of the rules in `paths`, or of the built-in ones if there are no paths, with default params.
// `ids` are glob patterns; none means every rule. A rule fails unless it has a case that fires and one that does not.
// Throws Error for a file or a case that cannot be read.
TestReport run_test_cases(const std::vector<std::string>& paths, const std::vector<std::string>& ids);

}  // namespace kw::rules
