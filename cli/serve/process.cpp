#include "cli/serve/process.hpp"

#include <sys/resource.h>

#include <csignal>

#include "core/error.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

void become_service(const std::string& log_format) {
  if (!log_format.empty() && log_format != "text" && log_format != "json") {
    throw Error("--log-format: '{}' is neither text nor json", log_format);
  }
  log::set_style(log_format == "json" ? log::Style::json : log::Style::text);

  const sigset_t signals = awaited_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed pipe or a file size limit is then an error of one write, not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  // The usual soft limit, 1,024, is below the limit on connections.
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void run_until_stopped(const std::function<void(bool reload)>& tick) {
  const sigset_t signals = awaited_signals();
  const timespec period = {.tv_sec = 1};
  for (int signal = 0; signal != SIGTERM && signal != SIGINT; signal = sigtimedwait(&signals, nullptr, &period)) {
    try {
      tick(signal == SIGHUP);
    } catch (const std::exception& error) {
      log::error("{}", error.what());
    }
  }
  log::info("stopping: finishing the requests under way");
}

}  // namespace kw::cli
