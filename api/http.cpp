#include "api/http.hpp"

#include <map>

#include "core/json.hpp"

namespace kw::api {

Response status_response(int status, const std::string& message) {
  static const std::map<int, const char*> reasons = {
      {400, "BadRequest"},    {401, "Unauthorized"},          {403, "Forbidden"},
      {404, "NotFound"},      {405, "MethodNotAllowed"},      {409, "Conflict"},
      {410, "Expired"},       {413, "RequestEntityTooLarge"}, {429, "TooManyRequests"},
      {500, "InternalError"}, {503, "ServiceUnavailable"},    {504, "Timeout"}};
  const auto reason = reasons.find(status);
  const Value body = Value::map({{"apiVersion", "v1"},
                                 {"kind", "Status"},
                                 {"status", status < 400 ? "Success" : "Failure"},
                                 {"code", status},
                                 {"reason", reason != reasons.end() ? reason->second : ""},
                                 {"message", message}});
  return {.status = status, .body = to_json(body)};
}

}  // namespace kw::api
