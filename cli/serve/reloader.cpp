#include "cli/serve/reloader.hpp"

#include <sys/stat.h>

#include "core/log.hpp"

namespace kw::cli {

Reloader::Reloader(std::string what, Files files, std::function<void()> load, Metrics& metrics)
    : what_(std::move(what)),
      files_(std::move(files)),
      load_(std::move(load)),
      succeeded_(metrics.reload_success.Add({{"what", what_}})),
      stamp_(stamp()) {
  succeeded_.Set(1);
}

// Polling sees what inotify misses: network file systems, and the swapped symbolic links of a mounted Secret.
std::string Reloader::stamp() const {
  std::string stamp;
  try {
    for (const std::string& path : files_()) {
      struct stat file = {};
      stat(path.c_str(), &file);
      stamp += fmt::format("{} {} {} {}.{}\n", path, file.st_ino, file.st_size, file.st_ctime, file.st_ctim.tv_nsec);
    }
  } catch (const std::exception& error) {
    stamp = error.what();
  }
  return stamp;
}

void Reloader::poll(bool forced) {
  const std::string previous = std::exchange(stamp_, stamp());
  if (!forced && previous == stamp_) return;
  try {
    load_();
    succeeded_.Set(1);
    log::info("reloaded the {}", what_);
  } catch (const std::exception& error) {
    succeeded_.Set(0);
    log::error("keeping the previous {}: {}", what_, error.what());
  }
}

}  // namespace kw::cli
