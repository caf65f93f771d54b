#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/report/figure.hpp"

// Evidence for the controls that are about the record itself.
namespace kw::api {

struct Fact {
  Status status = Status::not_covered;
  std::string sentence;
};

std::vector<std::string_view> fact_names();

// `report` has its coverage, integrity and violations.
Fact fact_named(std::string_view name, Session& session, const Scope& scope, const Value& report);

}  // namespace kw::api
