#pragma once

#include <functional>
#include <string>

// What makes a command a long-running service.
namespace kw::cli {

// Sets the log's format, and readies signals and limits. Call it before any thread starts. Throws Error.
void become_service(const std::string& log_format);

// Calls `tick` at once and then each second, until SIGTERM or SIGINT. Its argument tells of a SIGHUP.
void run_until_stopped(const std::function<void(bool reload)>& tick);

}  // namespace kw::cli
