#include "api/dashboard.hpp"

#include <algorithm>
#include <map>

#include "api/http_server.hpp"
#include "core/asset.hpp"

namespace kw::assets {
std::vector<Asset> dashboard();
}

namespace kw::api {
namespace {

// Only the bundle runs and styles, it talks only to this server, and the browser refuses to parse a string as HTML.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

const char* content_type(std::string_view name) {
  static const std::map<std::string_view, const char*> types = {{".html", "text/html; charset=utf-8"},
                                                                {".js", "text/javascript; charset=utf-8"},
                                                                {".css", "text/css; charset=utf-8"},
                                                                {".svg", "image/svg+xml"},
                                                                {".woff2", "font/woff2"}};
  return types.at(name.substr(name.rfind('.')));
}

}  // namespace

Response dashboard(const Request& request) {
  static const std::vector<Asset> files = assets::dashboard();
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const auto file =
      std::ranges::find_if(files, [&](const Asset& asset) { return path == "/" + std::string(asset.name); });
  if (file == files.end()) return status_response(404, "no such page: the dashboard is at / and the API under /api/v1");
  if (request.method != "GET") return method_not_allowed("GET, HEAD");
  return {.content_type = content_type(file->name),
          .body = std::string(file->content),
          .headers = {{"Content-Security-Policy", content_security_policy},
                      {"Cache-Control", "no-cache"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Referrer-Policy", "no-referrer"},
                      {"X-Frame-Options", "DENY"}}};
}

}  // namespace kw::api
