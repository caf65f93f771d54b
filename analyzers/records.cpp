#include "analyzers/records.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace kw::analyzers {

Value parse_grant(std::string_view reason) {
  // A RoleBinding is named "NAME/NAMESPACE", and no RBAC name can hold a slash.
  static const RE2 pattern(
      R"re(RBAC: allowed by (\w+) "([^/]*?)(?:/([^/"]*))?" of (\w+) "([^/]*?)" to (\w+) "(.*)")re");
  std::string binding_kind, binding, ns, role_kind, role, subject_kind, subject;
  if (!RE2::PartialMatch(re2::StringPiece(reason.data(), reason.size()), pattern, &binding_kind, &binding, &ns,
                         &role_kind, &role, &subject_kind, &subject)) {
    return {};
  }
  const Value grant = Value::map({{"binding", fmt::format("{}/{}", binding_kind, binding)},
                                  {"role", fmt::format("{}/{}", role_kind, role)},
                                  {"subject", fmt::format("{}/{}", subject_kind, subject)}});
  return ns.empty() ? grant : grant.with("namespace", ns);
}

Value granted_by(const Value& event) {
  return parse_grant(event["annotations"]["authorization.k8s.io/reason"].as_string());
}

Value edit_record(History& history, const Row& row) { return edit_record(history, row, history.revision(row)); }

Value edit_record(History& history, const Row& row, const Revision& revision) {
  const Value event = history.event(row);
  const ObjectKey key = history.past().object(row.object);
  const std::optional<Changes> changes = revision.changes();
  Members record = {{"actor", history.past().actor(row.actor).record},
                    {"auditID", event["auditID"]},
                    {"changes", changes ? to_value(*changes) : Value()},
                    {"cluster", key.cluster},
                    {"code", row.code},
                    {"grantedBy", granted_by(event)},
                    {"object", to_value(key)},
                    {"origin", name_of(row.origin)},
                    {"outcome", name_of(row.outcome)},
                    {"time", format_time(row.time)},
                    {"verb", event["verb"]}};
  if (!row.subresource.empty()) record.push_back({"subresource", row.subresource});
  if (!revision.gap.empty()) {
    record.push_back(
        {"gap",
         Value::map({{"actor", nullptr}, {"changes", to_value(revision.missed_changes())}, {"reason", revision.gap}})});
  }
  return Value::map(std::move(record));
}

Value without_actor(const Value& record, std::string_view gap_reason) {
  return record.with("actor", nullptr)
      .with("origin", nullptr)
      .with("grantedBy", nullptr)
      .without("subresource")
      .with("gap", Value::map({{"reason", gap_reason}}));
}

}  // namespace kw::analyzers
