#include "analyzers/identity/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/json.hpp"

namespace kw::analyzers {
namespace {

// A token minted with a minted token, and so on. Only a loop goes further.
constexpr int max_links = 8;

struct Answer {
  Origin origin = Origin::manual;
  std::string name;
  Value groups;
  bool shared = false;
  Confidence confidence = Confidence::proven;
  std::string_view via = "credential";
  std::vector<std::string> evidence;
  std::vector<std::string> basis;  // the audit IDs that the evidence cites

  bool is_person() const {
    return origin == Origin::manual || (origin == Origin::automation && confidence == Confidence::claimed);
  }
};

std::string_view username(const Value& user) { return user["username"].as_string(); }

std::string_view first_extra(const Value& user, std::string_view key) {
  const List& values = user["extra"][key].items();
  return values.empty() ? std::string_view() : values.front().as_string();
}

// On EKS many people map to one username. The IAM principal, or the name of its role session, tells them apart.
std::string_view person_behind_role(const Value& user) {
  const std::string_view arn = first_extra(user, "arn");
  const std::string_view session = first_extra(user, "sessionName");
  if (arn.contains(":user/")) {
    return username(user).ends_with(arn.substr(arn.rfind('/') + 1)) ? "" : arn;
  }
  const bool generated = session == "EKSGetTokenAuth" || session.starts_with("i-") ||
                         session.starts_with("botocore-session-") || session.starts_with("aws-go-sdk-") ||
                         session.find_first_not_of("0123456789") == std::string_view::npos;
  // {{SessionName}} in a mapped username has "-" for "@".
  std::string mapped(session);
  std::ranges::replace(mapped, '@', '-');
  return generated || username(user).ends_with(session) || username(user).ends_with(mapped) ? "" : session;
}

// Resolves one caller at one time, and narrows `span` to the times for which the answer holds.
class Inquiry {
 public:
  Inquiry(Past& past, const Identities& identities, const Caller& caller, Time time, int depth = 0)
      : past_(past),
        identities_(identities),
        caller_(caller),
        time_(time),
        depth_(depth),
        kind_(identities.kind_of(caller.user)),
        client_(identities.client_kind(caller.agent)) {}

  Answer answer(bool lifecycle_manager) {
    if (auto minted = by_token()) return std::move(*minted);
    if (auto impersonated = by_impersonation()) return std::move(*impersonated);
    const std::vector<Answer> people = people_with_shells();
    if (people.size() == 1 && is_interactive(client_)) return people.front();

    Answer answer = by_client(lifecycle_manager);
    if (!people.empty() && is_interactive(client_)) {
      answer.origin = Origin::manual;
      answer.confidence = Confidence::inferred;
      answer.via = "shell";
      answer.evidence = {"several people had a shell in its pod, and the log does not show which one acted"};
    }
    for (const Answer& person : people) {
      answer.evidence.push_back(person.evidence.back());
      answer.basis.push_back(person.basis.back());
    }
    return answer;
  }

  Time from = earliest_time;
  Time until = latest_time;

 private:
  Answer owner(const Value& user, Origin origin, std::string evidence) const {
    return {.origin = origin,
            .name = std::string(username(user)),
            .groups = user["groups"],
            .shared = identities_.is_shared(user),
            .evidence = {std::move(evidence)}};
  }

  Answer person() const {
    Answer answer = owner(caller_.user, Origin::manual, "");
    answer.evidence = {answer.shared ? "used a credential that several people may hold" : "used their own credential"};
    if (const std::string_view behind = person_behind_role(caller_.user); !behind.empty()) {
      answer.name = behind;
      answer.shared = false;
      // Whoever assumes a role may choose the session's name.
      if (!behind.starts_with("arn:")) answer.confidence = Confidence::inferred;
      answer.evidence = {fmt::format("authenticated as {}", first_extra(caller_.user, "arn"))};
    }
    return answer;
  }

  // Whoever is behind an earlier request, now acting through what that request gave them.
  Answer behind(const Access& access, std::string_view via) const {
    const auto caller = past_.caller(access.caller);
    Answer answer = Inquiry(past_, identities_, *caller, access.opened, depth_ + 1).answer(false);
    if (answer.via == "credential") answer.evidence.clear();
    if (answer.is_person()) answer.origin = Origin::manual;
    answer.confidence = Confidence::inferred;
    answer.via = via;
    answer.basis.push_back(access.audit_id);
    return answer;
  }

  std::vector<Access> accesses(Access::Kind kind, Time since, Time until) const {
    const std::string target = access_target(caller_, kind);
    if (target.empty() || depth_ == max_links) return {};
    return past_.accesses(kind, caller_.cluster, target, since, until);
  }

  std::optional<Answer> by_token() const {
    for (const Access& mint : accesses(Access::Kind::token, earliest_time, latest_time)) {
      Answer answer = behind(mint, "token");
      if (answer.origin == Origin::controller) continue;
      answer.evidence.push_back(fmt::format("used a token that {} minted at {} (audit ID {})", answer.name,
                                            format_time(mint.opened), mint.audit_id));
      if (!identities_.is_automation_token(caller_.username(), mint.target)) return answer;
      Answer declared = owner(caller_.user, Origin::automation, "the configuration declares this token automation");
      declared.evidence.push_back(answer.evidence.back());
      declared.basis = answer.basis;
      return declared;
    }
    return std::nullopt;
  }

  std::optional<Answer> by_impersonation() const {
    if (caller_.impersonated.is_null()) return std::nullopt;
    if (kind_ == UserKind::person) {
      Answer answer = person();
      answer.via = "impersonation";
      answer.evidence.push_back(fmt::format("impersonated {}", username(caller_.impersonated)));
      return answer;
    }
    const UserKind impersonated = identities_.kind_of(caller_.impersonated);
    if (kind_ != UserKind::service_account && kind_ != UserKind::proxy) return std::nullopt;
    if (impersonated != UserKind::person && impersonated != UserKind::automation) return std::nullopt;
    Answer answer = owner(caller_.impersonated, impersonated == UserKind::person ? Origin::manual : Origin::automation,
                          fmt::format("came through {}, which impersonated them", caller_.username()));
    answer.confidence = Confidence::inferred;
    answer.via = "proxy";
    return answer;
  }

  // Each person who opened a shell within reach. If any still had it open, only those.
  std::vector<Answer> people_with_shells() {
    if (access_target(caller_, Access::Kind::shell).empty()) return {};
    from = time_ - shell_reach;
    until = time_ + shell_reach;
    std::map<std::string, Answer> open, closed;
    for (const Access& shell : accesses(Access::Kind::shell, from - shell_reach, until)) {
      for (const Time change : {shell.opened, shell.closed, shell.opened + shell_reach}) {
        change <= time_ ? from = std::max(from, change) : until = std::min(until, change);
      }
      if (shell.opened > time_ || shell.opened + shell_reach <= time_) continue;
      Answer answer = behind(shell, "shell");
      if (answer.origin != Origin::manual) continue;
      answer.evidence.push_back(fmt::format("{} opened a shell in pod {} at {} (audit ID {})", answer.name,
                                            shell.target, format_time(shell.opened), shell.audit_id));
      (shell.closed > time_ ? open : closed)[answer.name] = answer;
    }
    std::vector<Answer> people;
    for (auto& [name, answer] : open.empty() ? closed : open) people.push_back(std::move(answer));
    return people;
  }

  Answer claimed(Answer answer, Origin origin, std::string evidence) const {
    answer.origin = origin;
    answer.confidence = Confidence::claimed;
    answer.evidence = {std::move(evidence)};
    return answer;
  }

  Answer by_client(bool lifecycle_manager) const {
    const std::string_view client = client_name(caller_.agent);
    const auto machine = [&](Origin origin, std::string evidence) {
      return owner(caller_.user, origin, std::move(evidence));
    };
    switch (kind_) {
      case UserKind::person:
        if (!lifecycle_manager && !identities_.is_lifecycle_client(caller_.agent)) return person();
        return claimed(
            person(), Origin::automation,
            fmt::format("its {} names a lifecycle tool", lifecycle_manager ? "field manager" : "user agent"));
      case UserKind::automation:
        return machine(Origin::automation, "an identity declared as automation");
      case UserKind::provider:
        return machine(Origin::controller, "a provider's system identity");
      case UserKind::service_account:
        if (client_ == ClientKind::program)
          return machine(Origin::controller, "a service account running its own program");
        if (client_ != ClientKind::desktop) {
          return machine(Origin::automation, fmt::format("a service account running {}", client));
        }
        break;
      case UserKind::component:
      case UserKind::proxy:
        if (!is_interactive(client_)) return machine(Origin::controller, "a node or control plane component");
        break;
    }
    return claimed(machine(Origin::manual, ""), Origin::manual,
                   fmt::format("someone ran {} on this machine credential", client));
  }

  Past& past_;
  const Identities& identities_;
  const Caller& caller_;
  Time time_;
  int depth_;
  UserKind kind_;
  ClientKind client_;
};

Value to_record(const Answer& answer, const Caller& caller, const Identities& identities) {
  const Value& authorized = caller.impersonated.is_null() ? caller.user : caller.impersonated;
  const bool borrowed = answer.origin == Origin::manual && identities.kind_of(authorized) != UserKind::person;
  Members record = {{"name", answer.name},
                    {"confidence", name_of(answer.confidence)},
                    {"evidence", Value::strings(answer.evidence)},
                    {"basis", Value::strings(answer.basis)},
                    {"via", answer.via},
                    {"borrowed", borrowed},
                    {"groups", Value::strings(answer.groups.as_strings())},
                    {"shared", answer.shared},
                    {"client", client_name(caller.agent)}};
  if (username(authorized) != answer.name) record.push_back({"as", username(authorized)});
  if (answer.origin == Origin::controller && identities.is_control_plane(caller.user)) {
    record.push_back({"controlPlane", true});
  }
  return Value::map(std::move(record));
}

}  // namespace

Standing standing_of(const Actor& actor) {
  const bool claimed = actor.record["confidence"].as_string() == name_of(Confidence::claimed);
  return {actor.origin == Origin::automation && claimed, actor.record["controlPlane"].as_bool()};
}

Resolver::Resolved& Resolver::resolve(CallerId id, const Caller& caller, Time time, std::string_view field_manager) {
  const std::pair key(id, identities_.is_lifecycle_manager(field_manager));
  if (Resolved* known = answers_.find(key); known != nullptr && time >= known->from && time < known->until)
    return *known;

  Inquiry inquiry(past_, identities_, caller, time);
  const Answer answer = inquiry.answer(key.second);
  const Actor actor{id, answer.origin, to_record(answer, caller, identities_)};
  return answers_.put(key, {actor, standing_of(actor), 0, inquiry.from, inquiry.until});
}

}  // namespace kw::analyzers
