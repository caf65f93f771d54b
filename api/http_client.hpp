#pragma once

#include <string>

#include "api/http.hpp"
#include "core/time.hpp"

namespace kw::api {

// Where requests go, and on what terms.
struct Endpoint {
  std::string url;  // http:// or https://; a request's path and query are added to it
  std::string token;
  Pairs headers;
  std::string ca_file;             // trusted instead of the system's authorities
  std::string pinned_certificate;  // a file; the server must present its first certificate, under any name
  std::string proxy;               // http://HOST:PORT of a proxy that takes CONNECT
  Duration timeout = one_minute;   // for the whole exchange
};

// Throws Error unless `url` is an http:// or https:// URL with a host, which it returns.
std::string host_of(const std::string& url);

// Sends one request, with its body as JSON, and returns the answer whatever its status. Redirects are not followed.
// Throws Error if no answer came. Errors name the host but never the path, which may be a secret.
Response send(const Endpoint& endpoint, const Request& request);

// Throws Error with the server's own message unless the status is 2xx.
void require_success(const Response& response);

}  // namespace kw::api
