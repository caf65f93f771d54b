#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ingest/envelopes/salvage.hpp"
#include "ingest/envelopes/translate.hpp"

namespace kw::ingest {
namespace {

// GROUP/VERSION/[namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]]
struct Target {
  std::string_view group, version, ns, resource, name, subresource;
  std::string_view path;  // from the version on
};

std::string_view pop_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(segment.size() + 1, path.size()));
  return segment;
}

// Calls such as /readyz, whose method is "io.k8s.get", have none.
std::optional<Target> parse_target(std::string_view path, std::string_view method) {
  if (std::ranges::count(method, '.') < 3) return std::nullopt;
  Target target;
  target.group = pop_segment(path);
  target.path = path;
  target.version = pop_segment(path);
  target.resource = pop_segment(path);
  target.name = pop_segment(path);
  if (target.group == "core") target.group = {};
  if (target.resource == "namespaces") {
    target.ns = target.name;
    if (!path.empty() && path != "status" && path != "finalize") {
      target.resource = pop_segment(path);
      target.name = pop_segment(path);
    }
  }
  target.subresource = pop_segment(path);
  return target.resource.empty() ? std::nullopt : std::optional(target);
}

bool is_true(const Field& field) { return field && field->is_bool() && field->get_bool().value_unsafe(); }

int64_t http_code(element payload, std::string_view verb, std::string_view subresource) {
  const Field response = child(payload, "response");
  if (const int64_t code = integer_of(child(response, "code")); code != 0) {
    if (text_of(child(response, "kind")) == "Status") return code;
  }
  constexpr int64_t unknown = 2;
  const int64_t grpc = integer_of(child(child(payload, "status"), "code"));
  const bool streams = subresource == "exec" || subresource == "attach" || subresource == "portforward";
  if (streams && (grpc == 0 || grpc == unknown)) return 101;
  if (grpc == 0) return verb == "create" ? 201 : 200;
  // By gRPC code, as google/rpc/code.proto maps them.
  constexpr std::array<int64_t, 17> codes = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                             400, 409, 400, 501, 500, 503, 500, 401};
  return grpc > 0 && grpc < std::ssize(codes) ? codes.at(grpc) : 500;
}

void write_request(std::string_view name, const std::optional<Target>& target, bool dry_run, JsonWriter& out) {
  if (!target) {
    out.member("requestURI", fmt::format("/{}", name));
    return;
  }
  const std::string_view api = target->group.empty() ? "api" : "apis/";
  out.member("requestURI", fmt::format("/{}{}/{}{}", api, target->group, target->path, dry_run ? "?dryRun=All" : ""));
  out.key("objectRef").open('{').member("resource", target->resource).member("namespace", target->ns);
  out.member("name", target->name).member("apiGroup", target->group).member("apiVersion", target->version);
  out.member("subresource", target->subresource).close('}');
}

void write_caller(element payload, JsonWriter& out) {
  const Field authentication = child(payload, "authenticationInfo");
  const std::string_view email = text_of(child(authentication, "principalEmail"));
  const std::string_view username = email.empty() ? text_of(child(authentication, "principalSubject")) : email;
  out.key("user").open('{').member("username", username).close('}');
  if (const std::string_view as = text_of(child(authentication, "authoritySelector")); !as.empty()) {
    out.key("impersonatedUser").open('{').member("username", as).close('}');
  }
  const Field metadata = child(payload, "requestMetadata");
  if (const std::string_view address = text_of(child(metadata, "callerIp")); !address.empty()) {
    out.key("sourceIPs").open('[').string(address).close(']');
  }
  out.member("userAgent", text_of(child(metadata, "callerSuppliedUserAgent")));
}

void write_body(std::string_view name, const Field& body, bool is_split, JsonWriter& out) {
  if (!body || body->is_null()) return;
  out.key(name);
  if (is_split) {
    out.raw(unreadable_json("Cloud Logging split the entry"));
  } else if (body->is_object()) {
    out.open('{');
    for_each_member(body, [&](std::string_view key, element value) {
      if (key != "@type") out.key(key).value(value);
    });
    out.close('}');
  } else {
    out.value(*body);
  }
}

}  // namespace

void translate_gke(element entry, JsonWriter& out) {
  const element payload = child(entry, "protoPayload").value_or(entry);
  const Field operation = child(entry, "operation"), labels = child(entry, "labels");
  const Field request = child(payload, "request"), response = child(payload, "response");
  const std::string_view method = text_of(child(payload, "methodName"));
  const std::string_view verb = method.substr(method.rfind('.') + 1);
  const std::string_view name = text_of(child(payload, "resourceName"));
  const std::string_view id = text_of(child(operation, "id"));
  const auto target = parse_target(name, method);
  const bool only_started = is_true(child(operation, "first")) && !is_true(child(operation, "last"));

  out.open('{').member("kind", "Event").member("apiVersion", "audit.k8s.io/v1");
  out.member("level", response ? "RequestResponse" : request ? "Request" : "Metadata");
  out.key("auditID").string(id.empty() ? text_of(child(entry, "insertId")) : id);
  out.member("stage", only_started ? "ResponseStarted" : "ResponseComplete").member("verb", verb);
  write_request(name, target, child(labels, "command.gke.io/dryRun").has_value(), out);
  write_caller(payload, out);

  const int64_t code = http_code(payload, verb, target ? target->subresource : "");
  out.key("responseStatus").open('{').key("metadata").raw("{}");
  if (code >= 400)
    out.member("status", "Failure").member("message", text_of(child(child(payload, "status"), "message")));
  out.key("code").raw(fmt::format_int(code).c_str()).close('}');

  const bool is_split = child(entry, "split").has_value();
  write_body("requestObject", request, is_split, out);
  write_body("responseObject", response, is_split, out);
  const std::string_view time = text_of(child(entry, "timestamp"));
  out.member("requestReceivedTimestamp", time).member("stageTimestamp", time);
  if (labels && labels->is_object()) out.key("annotations").value(*labels);
  out.close('}');
}

}  // namespace kw::ingest
