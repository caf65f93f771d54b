#include "analyzers/identity/identities.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "core/asset.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::assets {
std::vector<Asset> identity_lists();
}

namespace kw::analyzers {
namespace {

bool is_listed(const Value& patterns, std::string_view text) {
  return std::ranges::any_of(patterns.items(), [&](const Value& each) { return glob_match(each.as_string(), text); });
}

bool is_listed_user(const Value& patterns, const Value& user) {
  constexpr std::string_view group_prefix = "group:";
  return std::ranges::any_of(patterns.items(), [&](const Value& each) {
    const std::string_view pattern = each.as_string();
    if (!pattern.starts_with(group_prefix)) return glob_match(pattern, user["username"].as_string());
    return std::ranges::any_of(user["groups"].items(), [&](const Value& group) {
      return glob_match(pattern.substr(group_prefix.size()), group.as_string());
    });
  });
}

std::optional<UserKind> listed_kind(const Value& lists, const Value& user) {
  if (is_listed_user(lists["people"], user)) return UserKind::person;
  if (is_listed_user(lists["proxies"], user)) return UserKind::proxy;
  if (is_listed_user(lists["providers"], user)) return UserKind::provider;
  if (is_listed_user(lists["automation"], user)) return UserKind::automation;
  if (is_listed_user(lists["components"], user)) return UserKind::component;
  return std::nullopt;
}

std::string lower_client_name(std::string_view agent) { return absl::AsciiStrToLower(std::string(client_name(agent))); }

}  // namespace

std::string_view client_name(std::string_view agent) { return agent.substr(0, agent.find('/')); }

Identities::Identities(const Value& config)
    : built_in_(parse_yaml(assets::identity_lists().front().content, "identities.yaml").front()),
      configured_(config),
      all_(built_in_) {
  std::vector<std::string_view> lists;
  for (const Member& list : built_in_.members()) lists.emplace_back(list.key);
  require_known_keys(config, lists, "identities");
  for (const auto& [name, additions] : config.members()) {
    if (!additions.is_list() || !std::ranges::all_of(additions.items(), &Value::is_string)) {
      throw Error("identities.{}: expected a list of names", name);
    }
    List joined = built_in_[name].items();
    for (std::string addition : additions.as_strings()) {
      if (name.ends_with("Clients")) absl::AsciiStrToLower(&addition);
      joined.emplace_back(std::move(addition));
    }
    all_ = all_.with(name, Value::list(std::move(joined)));
  }
}

UserKind Identities::kind_of(const Value& user) const {
  if (const auto declared = listed_kind(configured_, user)) return *declared;
  if (user["username"].as_string().starts_with("system:serviceaccount:")) return UserKind::service_account;
  return listed_kind(built_in_, user).value_or(UserKind::person);
}

ClientKind Identities::client_kind(std::string_view agent) const {
  const std::string name = lower_client_name(agent);
  if (is_listed(all_["desktopClients"], name)) return ClientKind::desktop;
  if (is_listed(all_["shellClients"], name)) return ClientKind::shell;
  return is_listed(all_["pipelineClients"], name) ? ClientKind::pipeline : ClientKind::program;
}

bool Identities::is_control_plane(const Value& user) const {
  constexpr std::string_view prefix = "system:serviceaccount:kube-system:";
  const std::string_view name = user["username"].as_string();
  if (name.starts_with(prefix)) return is_listed(all_["builtInControllers"], name.substr(prefix.size()));
  const UserKind kind = kind_of(user);
  return kind == UserKind::component || kind == UserKind::provider;
}

bool Identities::is_shared(const Value& user) const { return is_listed_user(all_["shared"], user); }

bool Identities::is_automation_token(std::string_view account, std::string_view credential) const {
  return is_listed(all_["automationTokens"], account) || is_listed(all_["automationTokens"], credential);
}

bool Identities::is_lifecycle_client(std::string_view agent) const {
  return is_listed(all_["lifecycleClients"], lower_client_name(agent));
}

bool Identities::is_lifecycle_manager(std::string_view manager) const {
  return !manager.empty() && is_listed(all_["lifecycleManagers"], manager);
}

bool Identities::is_controller_manager(std::string_view manager) const {
  return is_listed(all_["controllerManagers"], manager);
}

}  // namespace kw::analyzers
