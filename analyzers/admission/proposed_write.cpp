#include "analyzers/admission/proposed_write.hpp"

#include "analyzers/history/timeline.hpp"

namespace kw::admission {
namespace {

Row row_for(const Proposal& proposal, Origin origin) {
  const bool creates = proposal.old_object && proposal.old_object->is_null();
  return {.time = latest_time,
          .origin = origin,
          .verb = !proposal.patch.is_null() ? Verb::patch
                  : creates                 ? Verb::create
                                            : Verb::update,
          .api_version = proposal.version,
          .code = creates ? 201 : 200,
          .previous = proposal.previous};
}

Actor actor_for(const Proposer& proposer) {
  std::vector<std::string> groups = proposer.groups;
  groups.emplace_back("system:authenticated");
  return {.origin = proposer.origin,
          .record = Value::map({{"client", "kubectl"},
                                {"confidence", name_of(Confidence::proven)},
                                {"groups", Value::strings(groups)},
                                {"name", proposer.name}})};
}

}  // namespace

ProposedWrite::ProposedWrite(analyzers::History& history, const analyzers::Identities& identities, Proposal proposal,
                             const Proposer& proposer, const Pending& pending)
    : RowFacts(history, identities, row_for(proposal, proposer.origin), proposal.key, actor_for(proposer)),
      proposal_(std::move(proposal)),
      pending_(pending) {}

std::optional<Value> ProposedWrite::changes() {
  const auto changes = analyzers::Revision{proposal_.old_object, proposal_.object}.changes();
  return changes ? std::optional(analyzers::to_value(*changes)) : std::nullopt;
}

Value ProposedWrite::event() {
  const Value who = actor();
  const bool is_stored_form = proposal_.patch.is_null();
  return Value::map({{"annotations", Value::map({})},
                     {"requestObject", is_stored_form ? proposal_.object.value_or(Value()) : proposal_.patch},
                     {"requestURI", "/"},
                     {"responseObject", is_stored_form ? proposal_.object.value_or(Value()) : Value()},
                     {"responseStatus", Value::map({{"code", target().code}})},
                     {"user", Value::map({{"groups", who["groups"]}, {"username", who["name"]}})},
                     {"userAgent", who["client"]},
                     {"verb", name_of(target().verb)}});
}

Value ProposedWrite::get(std::string_view group, std::string_view resource, std::string_view ns,
                         std::string_view name) {
  const auto found =
      pending_.find({key().cluster, std::string(group), std::string(resource), std::string(ns), std::string(name)});
  return found != pending_.end() ? found->second : RowFacts::get(group, resource, ns, name);
}

List ProposedWrite::list(std::string_view group, std::string_view resource, std::string_view ns) {
  List objects = RowFacts::list(group, resource, ns);
  for (const auto& entry : pending_) {
    const ObjectKey& pending = entry.first;
    if (pending.group != group || pending.resource != resource || (!ns.empty() && pending.ns != ns)) continue;
    std::erase_if(objects, [&](const Value& logged) {
      return logged["metadata"]["name"] == pending.name && logged["metadata"]["namespace"].as_string() == pending.ns;
    });
    objects.push_back(entry.second);
  }
  return objects;
}

std::optional<Proposal> last_state(analyzers::History& history, ObjectId object, Time time) {
  const std::optional<Row> row = analyzers::revision_at(history.past(), object, time);
  if (!row || row->effect == Effect::removed) return std::nullopt;
  const analyzers::State state = history.state_after(*row);
  const std::optional<Value> known = state.stale ? std::nullopt : state.object;
  return Proposal{history.past().object(object), row->api_version, row->id, known, known};
}

}  // namespace kw::admission
