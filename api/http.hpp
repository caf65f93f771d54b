#pragma once

#include <string>
#include <utility>
#include <vector>

// HTTP as the routes see it, free of the server's library.
namespace kw::api {

using Pairs = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string path;  // decoded
  Pairs query;       // decoded, in order
  std::string body;
};

struct Response {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  Pairs headers;
};

// A Kubernetes Status object with that code and message.
Response status_response(int status, const std::string& message);

}  // namespace kw::api
