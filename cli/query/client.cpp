#include "cli/query/client.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "analyzers/identity/identities.hpp"
#include "analyzers/rules/rule_set.hpp"
#include "api/routes.hpp"
#include "cli/serve/credentials.hpp"
#include "core/json.hpp"

namespace kw::cli {
namespace {

using Takes = Option::Takes;

constexpr int kept_free_bytes = 32 << 20;

struct Flag {
  std::string_view parameter;
  Option option;

  std::string key() const { return option.names.substr(option.names.rfind("--") + 2); }
};

const std::vector<Flag> flags = {
    {"since", {"--since", "From this time on (2h, 7d, a date or RFC 3339)"}},
    {"until", {"--until", "Up to this time"}},
    {"at", {"--at", "At this time: 2h, 7d, a date or RFC 3339 (default: the latest state)"}},
    {"quarter", {"--quarter", "In this quarter, in UTC: 2026Q4, or last"}},
    {"cluster", {"--cluster", "In this cluster", Takes::many}},
    {"namespace", {"-n,--namespace", "In this namespace", Takes::many}},
    {"clusterScope", {"--cluster-scope", "With -n: also requests that have no namespace", Takes::nothing}},
    {"silence", {"--silence", "The shortest pause that counts as a silence (default: 5m)"}},
    {"kind", {"--kind", "triage, request, prune, start or stop"}},
    {"violation", {"--violation", "About the violation with this id"}},
    {"resource", {"--resource", "Of this resource: deploy, Deployment, deployments.apps, pods/exec", Takes::many}},
    {"name", {"--name", "Of the object with this name; * is a wildcard", Takes::many}},
    {"actor", {"--actor", "By this actor, or as this service account; * is a wildcard", Takes::many}},
    {"origin", {"--origin", "manual, automation or controller", Takes::many}},
    {"outcome", {"--outcome", "applied, no-op, dry-run, denied or failed", Takes::many}},
    {"verb", {"--verb", "get, list, watch, create, update, patch, delete, deletecollection or other", Takes::many}},
    {"rule", {"--rule", "With a violation of this rule; * is a wildcard", Takes::many}},
    {"severity", {"--severity", "With a violation of this severity: critical, high, medium, low or info", Takes::many}},
    {"minSeverity", {"--min-severity", "With a violation this severe or more: critical, high, medium or low"}},
    {"triage", {"--triage", "open, acknowledged, resolved or excepted", Takes::many}},
    {"auditID", {"--audit-id", "With this audit ID"}},
    {"path", {"--path", "With a change at or below this JSON Pointer"}},
    {"from", {"--from", "With a change from this value; null stands for unset"}},
    {"to", {"--to", "With a change to this value"}},
    {"where", {"--where", "For which this CEL expression is true"}},
    {"countBy", {"--count-by", "Count by a field or a CEL expression, instead of listing"}},
    {"status", {"--status", "Include the status and controllers' routine writes", Takes::nothing}},
    {"raw", {"--raw", "Keep the status and the fields that the apiserver sets", Takes::nothing}},
    {"limit", {"--limit", "Print at most this many; 0 is all", Takes::one, "100"}},
    {"continue", {"--continue", "Go on from a list that was cut"}},
    {"timeout", {"--timeout", "Give up after this long, such as 30s"}},
};

bool takes(const api::Query& query, std::string_view parameter) {
  return parameter == "timeout" || std::ranges::count(query.parameters, parameter) > 0;
}

std::string read_token(const Arguments& arguments) {
  if (arguments.has("read-token-file")) return read_tokens(arguments.text("read-token-file")).front();
  if (const char* token = std::getenv("KUBEWITNESS_TOKEN")) return token;
  throw Error("--server needs the read token: give --token-file, or set KUBEWITNESS_TOKEN");
}

// Each page counts the items that it could not search, and reads a little past its end. A sum would count some twice.
Value with_next_page(const Value& so_far, const Value& page) {
  const auto count_in = [](const Value& part) { return part.is_map() ? part["count"].as_int() : part.as_int(); };
  Value metadata = so_far;
  for (const auto& [key, value] : page.members()) {
    const bool is_count = key == "changesNotShown" || key == "undecided";
    if (!is_count || count_in(value) >= count_in(so_far[key])) metadata = metadata.with(key, value);
  }
  return metadata;
}

}  // namespace

std::vector<Option> query_options(std::string_view query, const std::vector<std::string_view>& hidden) {
  std::vector<Option> options;
  for (const Flag& flag : flags) {
    if (takes(api::query_named(query), flag.parameter) && std::ranges::count(hidden, flag.parameter) == 0) {
      options.push_back(flag.option);
    }
  }
  options.push_back({"--server", "Ask the `serve` at this URL, instead of reading the database"});
  options.push_back({"--token-file,--read-token-file", "The server's read token (default: $KUBEWITNESS_TOKEN)"});
  options.push_back({"--ca-file", "The authority that signed the server's certificate"});
  return options;
}

api::Pairs query_parameters(std::string_view query, const Arguments& arguments) {
  api::Pairs parameters;
  for (const Flag& flag : flags) {
    if (!takes(api::query_named(query), flag.parameter) || !arguments.values.contains(flag.key())) continue;
    for (const std::string& value : arguments.all(flag.key())) parameters.emplace_back(flag.parameter, value);
  }
  return parameters;
}

void set_parameter(api::Pairs& parameters, const std::string& name, std::string value) {
  std::erase_if(parameters, [&](const auto& pair) { return pair.first == name; });
  parameters.emplace_back(name, std::move(value));
}

api::Backend local_backend(const Arguments& arguments) {
  const auto paths = arguments.values.contains("rules") ? arguments.all("rules") : std::vector<std::string>();
  return {.db = arguments.text("db"),
          .identities = std::make_shared<const analyzers::Identities>(arguments.config["identities"]),
          .rules = [paths, config = arguments.config["rules"]] { return rules::load_rules(paths, config); },
          .time_limit = 0};
}

Client::Client(const Arguments& arguments) {
  if (arguments.has("server")) {
    server_ = {.url = arguments.text("server"), .token = read_token(arguments), .ca_file = arguments.text("ca-file")};
    return;
  }
  // Blocks are opened one after another. Giving each one's memory back only to fault it in again doubles a query's
  // time.
  mallopt(M_MMAP_THRESHOLD, kept_free_bytes);
  mallopt(M_TRIM_THRESHOLD, kept_free_bytes);
  backend_ = local_backend(arguments);
}

Value Client::ask(std::string_view name, const api::Pairs& parameters, const api::Emit& emit) const {
  const api::Query& query = api::query_named(name);
  if (!server_) return query.run(backend_, api::Parameters(parameters), emit);
  return query.is_list ? fetch_pages(query, parameters, emit) : fetch(query, parameters);
}

Value Client::fetch(const api::Query& query, const api::Pairs& parameters) const {
  const size_t open = query.name.find('{');
  api::Request request{"GET", fmt::format("{}{}", api::api_prefix, query.name.substr(0, open))};
  for (const auto& [name, value] : parameters) {
    if (query.name.ends_with('{' + name + '}')) {
      request.path += value;
    } else {
      request.query.emplace_back(name, value);
    }
  }
  const api::Response response = api::send(*server_, request);
  api::require_success(response);
  const std::optional<Value> answer = try_parse_json(response.body);
  if (!answer) throw Error("the answer from {} is not JSON; is that a kubewitness server?", api::host_of(server_->url));
  return *answer;
}

// The server ends a page at a size of its own.
Value Client::fetch_pages(const api::Query& query, api::Pairs parameters, const api::Emit& emit) const {
  const int64_t limit = api::Parameters(parameters).number("limit").value_or(0);
  Value metadata;
  for (int64_t listed = 0;;) {
    const Value page = fetch(query, parameters);
    for (const Value& item : page["items"].items()) emit({item});
    listed += std::ssize(page["items"].items());
    metadata = with_next_page(metadata, page["metadata"]);
    const std::string_view token = metadata["continue"].as_string();
    if (token.empty() || (limit > 0 && listed >= limit)) return metadata;
    set_parameter(parameters, "continue", std::string(token));
    set_parameter(parameters, "limit", std::to_string(limit > 0 ? limit - listed : 0));
  }
}

}  // namespace kw::cli
