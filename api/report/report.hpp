#pragma once

#include <functional>

#include "api/coverage/scope.hpp"
#include "api/evidence/verification.hpp"
#include "api/query/queries.hpp"
#include "api/report/framework.hpp"

namespace kw::api {

struct ReportRequest {
  static constexpr size_t default_limit = 100;

  ReportRequest(Session& session, const Parameters& parameters, Framework mapped_to);

  Scope scope;
  Framework framework;
  size_t limit;  // of each figure's evidence
};

// The `Report` of api/openapi.yaml. It reads each event of the period once, and holds only the evidence that it lists.
Value make_report(Session& session, const ReportRequest& request, const Verification& verification);

// All the evidence, whatever the limit, in constant memory and no particular order.
void for_each_evidence(Session& session, const ReportRequest& request,
                       const std::function<void(std::string_view figure, const Value& record)>& visit);

Value get_report(Session& session, const Parameters& parameters);
Value list_frameworks(Session& session, const Parameters& parameters, const Emit& emit);

}  // namespace kw::api
