#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <filesystem>
#include <set>

#include "api/coverage/audit_policy.hpp"
#include "api/http_client.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/config.hpp"
#include "cli/setup/apiserver_files.hpp"
#include "core/cluster_name.hpp"
#include "core/files.hpp"
#include "core/yaml.hpp"

namespace kw::cli {
namespace {

namespace fs = std::filesystem;

constexpr int authority_days = 3650;
constexpr int certificate_days = 825;  // the longest that every browser accepts from a private authority

void make_private_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) throw Error("cannot make the folder {}: {}", folder.string(), error.message());
}

void write_pair(const fs::path& stem, const KeyPair& pair) {
  write_private_file(stem.string() + ".key", pair.key);
  write_private_file(stem.string() + ".crt", pair.certificate);
}

// Kept from run to run, so that each run can add a cluster or renew its certificate.
KeyPair authority_in(const fs::path& folder) {
  if (!fs::exists(folder / "ca.crt")) write_pair(folder / "ca", make_authority(authority_days));
  return {read_file(folder / "ca.crt"), read_file(folder / "ca.key")};
}

// The names of this run and of earlier ones, which clusters still use.
std::vector<std::string> server_names(const Arguments& arguments, const fs::path& record) {
  std::set<std::string> names = {"localhost", "127.0.0.1", "::1", api::host_of(arguments.text("url"))};
  names.insert(arguments.all("hostname").begin(), arguments.all("hostname").end());
  const std::string earlier = fs::exists(record) ? read_file(record) : "";
  for (const absl::string_view name : absl::StrSplit(earlier, '\n', absl::SkipEmpty())) names.emplace(name);
  for (const std::string& name : names) {
    if (!RE2::FullMatch(name, R"([\w.:*-]+)")) throw Error("'{}' is neither a host name nor an address", name);
  }
  write_private_file(record, absl::StrJoin(names, "\n") + '\n');
  return {names.begin(), names.end()};
}

bool is_local(const std::string& host) { return host == "localhost" || host == "::1" || host.starts_with("127."); }

// Each of these two gives the destination its credential, and returns the `serve` section that accepts it.
Value connect_directly(const Arguments& arguments, const fs::path& folder, Destination& destination) {
  const fs::path server = folder / "server";
  const std::vector<std::string> names = server_names(arguments, server / "hostnames.txt");
  const KeyPair authority = authority_in(folder);
  write_pair(server / "tls", make_server_certificate(authority, names, certificate_days));
  write_private_file(server / "ca.crt", authority.certificate);
  destination.authority = authority.certificate;
  destination.client = make_client_certificate(authority, arguments.text("cluster"), certificate_days);

  std::string port = "443";
  RE2::PartialMatch(destination.url, R"(^https://[^/]*:(\d+)/)", &port);
  const bool is_v6 = destination.url.starts_with("https://[");
  const std::string host = std::ranges::all_of(names, is_local) ? (is_v6 ? "[::1]" : "127.0.0.1")
                           : is_v6                              ? "[::]"
                                                                : "0.0.0.0";
  return Value::map({{"listen", host + ':' + port},
                     {"tlsCertFile", (server / "tls.crt").string()},
                     {"tlsKeyFile", (server / "tls.key").string()},
                     {"clientCaFile", (server / "ca.crt").string()}});
}

Value connect_through_proxy(const Arguments& arguments, const fs::path& folder, Destination& destination) {
  const fs::path tokens = folder / "server" / "cluster-tokens";
  make_private_folder(tokens);
  destination.token = read_or_create_secret(tokens / arguments.text("cluster"));
  if (arguments.has("proxy-ca-file")) destination.authority = read_file(arguments.text("proxy-ca-file"));
  return Value::map({{"listen", "0.0.0.0:8080"}, {"behindProxy", true}, {"clusterTokensDir", tokens.string()}});
}

// `base`, with what the new credentials need. An address that is already open to the network stays.
Value serve_configuration(const Value& base, const Value& needed) {
  Value section = base["serve"];
  const bool keeps_address = section["listen"].is_string() && !section["listen"].as_string().starts_with("127.0.0.1:");
  for (const Member& member : needed.members()) {
    if (member.key != "listen" || !keeps_address) section = section.with(member.key, member.value);
  }
  return base.with("serve", section);
}

void print_steps(const fs::path& configuration, const fs::path& for_nodes, const std::string& node_dir,
                 const std::string& flags) {
  fmt::print("Start the server:\n\nkubewitness serve --config {}\n\n", configuration.string());
  if (for_nodes != node_dir) fmt::print("Copy {} to {} on each control plane node.\n", for_nodes.string(), node_dir);
  fmt::print("Give kube-apiserver these flags; kubeadm.yaml and k3s.yaml hold the same:\n\n{}", flags);
}

int run_setup(const Arguments& arguments) {
  const std::string cluster = arguments.text("cluster");
  require_cluster_name(cluster);
  std::string url = arguments.text("url");
  if (!RE2::FullMatch(url, R"(https://[^?#]+)")) {
    throw Error("--url: write it as https://HOST:PORT; an apiserver sends its credentials over https only");
  }
  const bool on_this_machine = is_local(api::host_of(url));
  RE2::Replace(&url, R"((/audit)?/*$)", "/audit/" + cluster);

  const fs::path folder = fs::absolute(arguments.text("dir")).lexically_normal();
  const fs::path configuration = folder / "server" / "kubewitness.yaml";
  // What the user has added to an earlier run's configuration is kept.
  const Value base =
      arguments.has("config") || !fs::exists(configuration) ? arguments.config : load_config(configuration);
  const Value policy = api::audit_policy_for(*rules::load_rules(arguments.all("rules"), base["rules"]));

  const fs::path for_nodes = folder / "clusters" / cluster;
  for (const fs::path& path : {folder, folder / "server", for_nodes}) make_private_folder(path);
  Destination destination{.url = url};
  const auto connect = arguments.has("behind-proxy") ? connect_through_proxy : connect_directly;
  const Value needed = connect(arguments, folder, destination);
  write_private_file(configuration, to_yaml(serve_configuration(base, needed)));

  const std::string node_dir = arguments.has("node-dir") ? arguments.text("node-dir")
                               : on_this_machine         ? for_nodes.string()
                                                         : "/etc/kubernetes/kubewitness";
  const auto files = apiserver_files(destination, policy, node_dir);
  for (const auto& [name, content] : files) write_private_file(for_nodes / name, content);
  print_steps(configuration, for_nodes, node_dir, files.at("apiserver-flags.txt"));
  return exit_ok;
}

}  // namespace

void add_setup_command(Commands& commands) {
  using Takes = Option::Takes;
  commands.push_back(
      {"setup",
       "Write the certificates, webhook kubeconfig, audit policy and flags that connect an apiserver",
       {{.names = "--url", .help = "Where the apiserver will reach kubewitness", .fallback = "https://127.0.0.1:8443"},
        {.names = "--cluster", .help = "The cluster's name; run it again to add another", .fallback = "default"},
        {.names = "--dir", .help = "The folder to write", .fallback = "kubewitness-setup"},
        {"--node-dir",
         "Where the files will be on the nodes (default /etc/kubernetes/kubewitness; for a local URL, in place)"},
        {"--hostname", "Another name or address for the server's certificate", Takes::many},
        {"--behind-proxy", "A proxy does TLS: make a token in place of certificates", Takes::nothing},
        {"--proxy-ca-file", "The authority of that proxy's certificate, if the nodes do not trust it already"},
        rules_option()},
       run_setup});
}

}  // namespace kw::cli
