#pragma once

#include <string>
#include <vector>

#include "analyzers/admission/proposed_write.hpp"
#include "analyzers/rules/document.hpp"
#include "analyzers/rules/rule_set.hpp"

namespace kw::admission {

struct PreflightOptions {
  std::string cluster;
  std::string ns;  // for manifests that name none
  Proposer proposer;
  bool server_side = false;
};

// Judges each object of `documents`, in order, as `kubectl apply` would land it on the last known state. Each result is
// {"object", "action", "changes", "violations", "notEvaluated"}; `action` is create, update or none. Throws Error.
List preflight(const std::vector<rules::Node>& documents, const PreflightOptions& options, const rules::RuleSet& rules,
               Past& past, const analyzers::Identities& identities);

}  // namespace kw::admission
