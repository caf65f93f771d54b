#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/match.hpp"
#include "core/value.hpp"

namespace kw::api {

// Something that the record lacks or should not hold, and what to do about it.
struct CoverageFinding {
  std::string_view kind;
  int64_t count = 0;
  std::string summary;
  std::string fix;
  std::vector<std::string> audit_ids;
  // Set for a finding that audit policy lines mend: the requests, if any, whose bodies they should log.
  std::optional<std::vector<rules::Match>> wanted_bodies;
};

// {"findings", "policy"} of api/openapi.yaml's `Coverage`.
Value findings_record(const std::vector<CoverageFinding>& findings);

// A coverage's first finding of this kind, or null.
const Value* find_finding(const Value& coverage, std::string_view kind);

}  // namespace kw::api
