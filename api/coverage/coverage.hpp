#pragma once

#include "api/coverage/survey.hpp"

namespace kw::api {

constexpr size_t default_examples = 3;

// The `Coverage` of api/openapi.yaml.
Value coverage_record(Session& session, const Scope& scope, const Survey& survey, size_t examples);

Value get_coverage(Session& session, const Parameters& parameters);

}  // namespace kw::api
