#include "api/coverage/findings.hpp"

#include "api/coverage/audit_policy.hpp"
#include "core/yaml.hpp"

namespace kw::api {
namespace {

std::string policy_lines(const std::optional<std::vector<rules::Match>>& wanted_bodies) {
  return wanted_bodies ? to_yaml(Value::list(policy_entries_for(*wanted_bodies))) : "";
}

}  // namespace

Value findings_record(const std::vector<CoverageFinding>& findings) {
  List records;
  std::optional<std::vector<rules::Match>> all_wanted;
  for (const CoverageFinding& finding : findings) {
    records.push_back(Value::map({{"kind", finding.kind},
                                  {"count", finding.count},
                                  {"summary", finding.summary},
                                  {"fix", finding.fix},
                                  {"auditIDs", Value::strings(finding.audit_ids)},
                                  {"policy", policy_lines(finding.wanted_bodies)}}));
    if (!finding.wanted_bodies) continue;
    if (!all_wanted) all_wanted.emplace();
    all_wanted->insert(all_wanted->end(), finding.wanted_bodies->begin(), finding.wanted_bodies->end());
  }
  return Value::map({{"findings", Value::list(std::move(records))}, {"policy", policy_lines(all_wanted)}});
}

const Value* find_finding(const Value& coverage, std::string_view kind) {
  for (const Value& finding : coverage["findings"].items()) {
    if (finding["kind"].as_string() == kind) return &finding;
  }
  return nullptr;
}

}  // namespace kw::api
