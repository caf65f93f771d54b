#include "cli/setup/apiserver_files.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <vector>

#include "core/yaml.hpp"

namespace kw::cli {
namespace {

using Flags = std::vector<std::pair<std::string, std::string>>;

constexpr const char* policy_file = "audit-policy.yaml";
constexpr const char* kubeconfig_file = "audit-webhook.kubeconfig";

Value named(const char* kind, Value value) {
  return Value::list({Value::map({{"name", "kubewitness"}, {kind, std::move(value)}})});
}

Value credentials(const Destination& destination) {
  if (!destination.token.empty()) return Value::map({{"token", destination.token}});
  return Value::map({{"client-certificate-data", absl::Base64Escape(destination.client.certificate)},
                     {"client-key-data", absl::Base64Escape(destination.client.key)}});
}

Value kubeconfig(const Destination& destination) {
  Value cluster = Value::map({{"server", destination.url}});
  if (!destination.authority.empty()) {
    cluster = cluster.with("certificate-authority-data", absl::Base64Escape(destination.authority));
  }
  return Value::map({{"apiVersion", "v1"},
                     {"kind", "Config"},
                     {"clusters", named("cluster", cluster)},
                     {"users", named("user", credentials(destination))},
                     {"contexts", named("context", Value::map({{"cluster", "kubewitness"}, {"user", "kubewitness"}}))},
                     {"current-context", "kubewitness"}});
}

Flags apiserver_flags(const std::string& node_dir) {
  return {{"audit-policy-file", node_dir + '/' + policy_file},
          {"audit-webhook-config-file", node_dir + '/' + kubeconfig_file},
          {"audit-webhook-mode", "batch"},
          // By default a quiet cluster's events wait 30 s.
          {"audit-webhook-batch-max-wait", "1s"}};
}

Value kubeadm_configuration(const std::string& node_dir) {
  List arguments;
  for (const auto& [name, value] : apiserver_flags(node_dir)) {
    arguments.push_back(Value::map({{"name", name}, {"value", value}}));
  }
  const Value volume = Value::map({{"name", "kubewitness"},
                                   {"hostPath", node_dir},
                                   {"mountPath", node_dir},
                                   {"pathType", "Directory"},
                                   {"readOnly", true}});
  const Value server = Value::map({{"extraArgs", Value::list(arguments)}, {"extraVolumes", Value::list({volume})}});
  return Value::map(
      {{"apiVersion", "kubeadm.k8s.io/v1beta4"}, {"kind", "ClusterConfiguration"}, {"apiServer", server}});
}

}  // namespace

std::map<std::string, std::string> apiserver_files(const Destination& destination, const Value& policy,
                                                   const std::string& node_dir) {
  std::string lines;
  List k3s_arguments;
  for (const auto& [name, value] : apiserver_flags(node_dir)) {
    lines += fmt::format("--{}={}\n", name, value);
    k3s_arguments.emplace_back(fmt::format("{}={}", name, value));
  }
  return {{policy_file, to_yaml(policy)},
          {kubeconfig_file, to_yaml(kubeconfig(destination))},
          {"apiserver-flags.txt", lines},
          {"kubeadm.yaml", to_yaml(kubeadm_configuration(node_dir))},
          // The plus adds to the arguments of other configuration files.
          {"k3s.yaml", to_yaml(Value::map({{"kube-apiserver-arg+", Value::list(k3s_arguments)}}))}};
}

}  // namespace kw::cli
