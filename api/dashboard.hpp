#pragma once

#include "api/http.hpp"

namespace kw::api {

// The web UI's page at "/", or a file that it loads; 404 for any other path. The files hold no data from the log, so
// they need no token.
Response dashboard(const Request& request);

}  // namespace kw::api
