#include "analyzers/requests.hpp"

#include <algorithm>
#include <charconv>

#include "core/json.hpp"
#include "core/text.hpp"

namespace kw::analyzers {
namespace {

bool is_heartbeat(const Event& event) {
  if (event.resource == "leases") return event.group == "coordination.k8s.io";
  if (event.resource == "events") return is_one_of(event.group, {"", "events.k8s.io"});
  return event.resource.ends_with("reviews") &&
         is_one_of(event.group, {"authentication.k8s.io", "authorization.k8s.io", "authorization.openshift.io",
                                 "security.openshift.io", "oauth.openshift.io"});
}

// Other subresources answer with something else: a Scale, a Status, a Build.
bool returns_its_object(std::string_view subresource) {
  return is_one_of(subresource, {"", "status", "ephemeralcontainers", "resize", "approval", "finalize"});
}

// Aggregated APIs may use versions that are not numbers. Those give 0, and their writes are ordered by time.
int64_t version_number(std::string_view version) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(version.begin(), version.end(), number);
  return error == std::errc() && end == version.end() ? std::max<int64_t>(number, 0) : 0;
}

Effect effect_of(const Row& row, const Returned& returned) {
  if (row.outcome != Outcome::applied) return Effect::none;
  return !returned.held && (returned.deleting || row.is_delete()) ? Effect::removed : Effect::stored;
}

}  // namespace

bool is_long_running(Verb verb, std::string_view subresource) {
  return verb == Verb::watch ||
         (!subresource.empty() && is_one_of(subresource, {"exec", "attach", "portforward", "proxy", "log"}));
}

bool is_edit(const Event& event) {
  return is_write(event.verb) && event.is_final() && !event.resource.empty() && !is_heartbeat(event) &&
         event.subresource != "token" && !is_long_running(event.verb, event.subresource);
}

bool is_judged_stage(const Event& event) {
  return event.is_final() || (event.stage == Stage::started && is_long_running(event.verb, event.subresource));
}

Outcome outcome_of(const Event& event) {
  if (event.refused) return Outcome::denied;
  if (event.code >= 400 || event.stage == Stage::panic) return Outcome::failed;
  return event.dry_run ? Outcome::dry_run : Outcome::applied;
}

size_t item_count(const Event& event) { return std::clamp<size_t>(event.returned.size(), 1, 1 << item_bits); }

Row row_of(const Event& event, Seq seq, size_t item, ObjectKey& key) {
  const bool edit = is_edit(event);
  const bool is_about_object = returns_its_object(event.subresource) || event.subresource == "scale";
  const Returned returned = edit && is_about_object && item < event.returned.size() ? event.returned[item] : Returned();
  key.cluster = event.caller->cluster;
  key.group = event.group;
  key.resource = event.resource;
  key.ns = event.ns.empty() ? returned.ns : event.ns;
  key.name = event.name.empty() ? returned.name : event.name;

  Row row{.id = row_id(seq, item),
          .time = event.time,
          .tie = event.id_key,
          .kind = !edit                          ? RowKind::request
                  : event.verb == Verb::baseline ? RowKind::baseline
                                                 : RowKind::edit,
          .verb = event.verb,
          .api_version = std::string(event.version),
          .subresource = std::string(event.subresource),
          .code = event.code,
          .outcome = outcome_of(event)};
  if (!edit) return row;
  row.effect = effect_of(row, returned);
  if (returned.whole && returns_its_object(event.subresource)) {
    row.shown = Shown::object;
  } else if (event.has_request_body && !row.is_delete()) {
    row.shown = Shown::request;
  }
  row.uid = uid_hash(returned.uid);
  row.version = version_number(returned.version);
  row.base_version = version_number(event.base_version);
  row.generation = returned.generation;
  return row;
}

std::optional<Access> access_of(const Event& event) {
  const bool is_mint = !event.issued_credential.empty() && outcome_of(event) == Outcome::applied;
  // A stream that failed on its way to the node still shows who was after that pod.
  const bool is_shell = (event.subresource == "exec" || event.subresource == "attach") && event.resource == "pods" &&
                        event.group.empty() && event.stage != Stage::received &&
                        (event.code < 400 || event.code >= 500);
  if (!is_mint && !is_shell) return std::nullopt;

  Access access{.cluster = event.caller->cluster,
                .target = std::string(event.issued_credential),
                .opened = event.time,
                .audit_id = std::string(event.audit_id)};
  if (is_shell) {
    access.kind = Access::Kind::shell;
    access.target = std::string(event.ns).append("/").append(event.name);
    access.opened = parse_time(parse_json(event.text)["requestReceivedTimestamp"].as_string()).value_or(event.time);
    if (event.is_final()) access.closed = event.time;
  }
  return access;
}

rules::Target target_of(const Row& row, const ObjectKey& key, Standing standing) {
  using rules::Operation;
  const Operation operation = row.kind == RowKind::request ? Operation::none
                              : row.is_create()            ? Operation::create
                              : row.is_delete()            ? Operation::remove
                                                           : Operation::update;
  return {key.cluster,
          key.group,
          row.api_version,
          key.resource,
          row.subresource,
          key.ns,
          key.name,
          row.verb,
          operation,
          row.outcome,
          row.code,
          row.origin,
          standing.claims_automation,
          standing.control_plane};
}

rules::Target target_of(const Event& event, Origin origin, Standing standing) {
  return {event.caller->cluster,
          event.group,
          event.version,
          event.resource,
          event.subresource,
          event.ns,
          event.name,
          event.verb,
          rules::Operation::none,
          outcome_of(event),
          event.code,
          origin,
          standing.claims_automation,
          standing.control_plane};
}

rules::Target missed_write_target(rules::Target next) {
  next.subresource = {};
  next.verb = Verb::update;
  next.operation = rules::Operation::update;
  next.outcome = Outcome::applied;
  next.code = 200;
  next.origin.reset();
  next.claims_automation = false;
  next.control_plane = false;
  next.object_text = {};
  return next;
}

}  // namespace kw::analyzers
