#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

namespace kw::analyzers {

enum class UserKind : uint8_t { person, service_account, component, provider, automation, proxy };

enum class ClientKind : uint8_t {
  program,  // anything not listed: the credential's own software
  pipeline,
  shell,
  desktop,
};

constexpr bool is_interactive(ClientKind client) { return client >= ClientKind::shell; }

// "kubectl" of "kubectl/v1.34.3 (linux/amd64)". It is also the apiserver's default field manager.
std::string_view client_name(std::string_view agent);

// Classifies users and clients by identities.yaml and the user's additions. Immutable.
class Identities {
 public:
  // `config` is the `identities` section. Throws Error if it is malformed.
  explicit Identities(const Value& config = {});

  // `user` is an event's user or impersonatedUser.
  UserKind kind_of(const Value& user) const;
  ClientKind client_kind(std::string_view agent) const;

  bool is_control_plane(const Value& user) const;
  bool is_shared(const Value& user) const;
  bool is_automation_token(std::string_view account, std::string_view credential) const;
  bool is_lifecycle_client(std::string_view agent) const;
  bool is_lifecycle_manager(std::string_view manager) const;
  bool is_controller_manager(std::string_view manager) const;

 private:
  Value built_in_;
  Value configured_;
  Value all_;
};

}  // namespace kw::analyzers
