#include "api/coverage/survey.hpp"

#include <algorithm>
#include <cstring>

#include "analyzers/requests.hpp"
#include "core/json.hpp"
#include "store/query/coverage.hpp"

namespace kw::api {
namespace {

bool mentions(std::string_view text, std::string_view word) {
  return memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
}

// The apiserver or ingest cut the event short. A body may hold the same words, so the annotations decide.
bool is_truncated(const Event& event) {
  if (event.has_request_body && event.has_response_body) return false;
  if (!mentions(event.text, ".io/truncated\"") && !mentions(event.text, "kubewitness.io/dropped-")) return false;
  const Value whole = parse_json(event.text);
  return std::ranges::any_of(whole["annotations"].members(), [](const Member& annotation) {
    return annotation.key == "audit.k8s.io/truncated" || annotation.key == "kubewitness.io/truncated" ||
           annotation.key.starts_with("kubewitness.io/dropped-");
  });
}

bool is_on_secrets(const Event& event) { return event.resource == "secrets" && event.group.empty(); }

bool holds_secret_body(const Event& event) {
  const bool returns_it = event.has_response_body && event.code < 300;
  if (event.resource == "tokenreviews") return event.has_request_body;
  if (event.resource == "serviceaccounts") return event.subresource == "token" && returns_it;
  return is_on_secrets(event) && event.verb < Verb::remove && (event.has_request_body || returns_it);
}

// Each apiserver renews a lease of its own every ten seconds, and logs that itself.
bool is_apiserver_heartbeat(const Event& event) {
  return event.resource == "leases" && event.verb == Verb::update && event.name.starts_with("apiserver-") &&
         event.ns == "kube-system" && event.caller->username() == "system:apiserver";
}

class Surveyor {
 public:
  Surveyor(const Scope& scope, size_t examples) : scope_(scope), examples_(examples) {}

  Presence& presence(Presences& all, std::string_view name) const {
    const auto known = all.find(name);
    return (known != all.end() ? known : all.emplace(name, scope_.silence).first)->second;
  }

  void note_cluster(const Event& event) {
    const std::string& cluster = event.caller->cluster;
    presence(survey.clusters, cluster).add(event.time);
    if (is_apiserver_heartbeat(event)) {
      presence(survey.apiservers, fmt::format("{}/{}", cluster, event.name)).add(event.time);
    }
    if (is_on_secrets(event) && !is_write(event.verb)) survey.clusters_logging_secret_reads.insert(cluster);
    survey.has_credential_ids =
        survey.has_credential_ids ||
        event.caller->user["extra"].find("authentication.kubernetes.io/credential-id") != nullptr;
  }

  void note(const Event& event, bool truncated) {
    ++survey.events;
    if (holds_secret_body(event)) add(survey.secret_bodies, event);
    if (truncated) return add(survey.truncated, event);
    if (analyzers::is_edit(event) && analyzers::outcome_of(event) == Outcome::applied && !is_on_secrets(event)) {
      note_write(event);
    }
  }

  Survey survey;

 private:
  void add(Tally& tally, const Event& event) const {
    if (tally.add(event.ns, examples_)) tally.audit_ids.emplace_back(event.audit_id);
  }

  void note_write(const Event& event) {
    const auto count_in = [&](Visibility& visibility) {
      ++visibility.writes;
      if (!event.has_response_body) ++(event.has_request_body ? visibility.request_only : visibility.without_bodies);
    };
    key_.first = event.group;
    key_.second = event.resource;
    Survey::Resource& resource = survey.resources[key_];
    count_in(resource.visibility);
    if (!event.has_response_body) add(resource.unshown, event);
    // CIS asks that ConfigMaps be logged without bodies, so they do not count against a namespace.
    if (event.resource == "configmaps") return;
    key_.first = event.caller->cluster;
    key_.second = event.ns;
    count_in(survey.namespaces[key_]);
  }

  const Scope& scope_;
  size_t examples_;
  Survey::Pair key_;  // reused, to spare allocations
};

}  // namespace

bool Tally::add(std::string_view ns, size_t examples) {
  ++count;
  if (!namespaces.contains(ns)) namespaces.emplace(ns);
  return audit_ids.size() < examples;
}

Survey take_survey(Session& session, const Scope& scope, size_t examples, const VisitEvents& visit) {
  Surveyor surveyor(scope, examples);
  for (const std::string& cluster : store::known_clusters(session.db())) {
    if (scope.has_cluster(cluster)) surveyor.presence(surveyor.survey.clusters, cluster);
  }
  for (const std::string& cluster : scope.filter.clusters) {
    if (!store::has_wildcard({cluster})) surveyor.presence(surveyor.survey.clusters, cluster);
  }
  session.reader().archive().scan(scope.blocks(), [&](store::Block& stored) {
    const auto block = store::parse_block(stored);
    std::vector<bool> truncated;
    for (const Event& event : block->batch.events) truncated.push_back(is_truncated(event));
    return [&, block, truncated = std::move(truncated)] {
      std::vector<uint32_t> in_scope;
      for (uint32_t i = 0; i < truncated.size(); ++i) {
        const Event& event = block->batch.events[i];
        if (!scope.has_period(event) || !scope.has_cluster(event.caller->cluster)) continue;
        if (event.verb == Verb::baseline) continue;  // no request, but a state that the user gave
        surveyor.note_cluster(event);
        if (!scope.has_namespace(event.ns)) continue;
        surveyor.note(event, truncated[i]);
        in_scope.push_back(i);
      }
      if (visit) visit(*block, in_scope);
      return true;
    };
  });
  return std::move(surveyor.survey);
}

}  // namespace kw::api
