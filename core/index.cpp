#include "core/index.hpp"

namespace kw {

std::string access_target(const Caller& caller, Access::Kind kind) {
  constexpr std::string_view prefix = "system:serviceaccount:";
  if (!caller.username().starts_with(prefix)) return "";
  const bool token = kind == Access::Kind::token;
  const auto values =
      caller
          .user["extra"][token ? "authentication.kubernetes.io/credential-id" : "authentication.kubernetes.io/pod-name"]
          .as_strings();
  if (values.empty()) return "";
  if (token) return values.front();
  const std::string_view account = caller.username().substr(prefix.size());
  return std::string(account.substr(0, account.find(':'))).append("/").append(values.front());
}

}  // namespace kw
