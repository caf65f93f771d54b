#include "ingest/follow.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/log.hpp"
#include "ingest/follow/place.hpp"
#include "ingest/limits.hpp"
#include "ingest/ordered_writer.hpp"
#include "ingest/record_reader.hpp"
#include "ingest/stream/file_source.hpp"

namespace kw::ingest {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto poll_interval = 100ms;
constexpr auto retry_interval = 1s;
// A writer may go on with a renamed file until it is told to reopen.
constexpr int polls_after_rename = 20;

// One pass over a file, from some place on.
struct Reading {
  // Reads past `count` bytes, or to the end.
  void skip(Source& source, uint64_t count) {
    for (std::vector<char> scratch(Window::block_bytes); count > 0 && !source.ended();) {
      const size_t read = source.read(std::span(scratch).first(std::min<uint64_t>(count, scratch.size())));
      note({scratch.data(), read});
      count -= read;
    }
  }

  void note(std::string_view bytes) {
    offset += bytes.size();
    last_bytes += bytes.substr(bytes.size() - std::min(bytes.size(), Place::fingerprint_bytes));
    last_bytes.erase(0, last_bytes.size() - std::min(last_bytes.size(), Place::fingerprint_bytes));
  }

  uint64_t offset = 0;
  std::string last_bytes;
  Splitter splitter;
  Chunk chunk;
};

std::string bytes_before(const FileSource& file, uint64_t offset) {
  std::string bytes(std::min<uint64_t>(offset, Place::fingerprint_bytes), '\0');
  const ssize_t count = pread(file.descriptor(), bytes.data(), bytes.size(), offset - bytes.size());
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

bool holds(const FileSource& live, const Place& place) {
  return place.offset > 0 && fingerprint_of(bytes_before(live, place.offset)) == place.fingerprint;
}

bool holds(const RotatedFile& file, const Place& place) {
  if (place.offset == 0) return false;
  FileSource raw(file.path);
  Reading reading;
  try {
    reading.skip(*plain_text(raw), place.offset);
  } catch (const InputError&) {
    return false;  // it is still being compressed
  }
  return reading.offset == place.offset && fingerprint_of(reading.last_bytes) == place.fingerprint;
}

struct stat status_of(const FileSource& file) {
  struct stat status{};
  fstat(file.descriptor(), &status);
  return status;
}

}  // namespace

class Follower::Tail {
 public:
  Tail(const std::string& path, Options options, Sink& sink)
      : path_(fs::absolute(path).lexically_normal()), options_(std::move(options)), sink_(sink) {
    if (!fs::is_directory(path_.parent_path())) throw Error("cannot follow {}: its folder does not exist", path);
    if (fs::exists(path_) && !fs::is_regular_file(path_)) throw Error("cannot follow {}: it is not a file", path);
    open_live();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

 private:
  void run(const std::stop_token& stop) {
    stop_ = stop;
    while (!stop_.stop_requested()) {
      try {
        follow();
      } catch (const std::exception& error) {
        log::warning("following {}: {}; trying again", path_.string(), error.what());
        pause(retry_interval);
      }
    }
  }

  void follow() {
    reader_ = std::make_unique<RecordReader>(options_.redaction_key);
    const auto stored = sink_.position(source_);
    place_ = stored ? Place::from_text(*stored) : Place{.modified = now()};
    if (!stored) deliver({});
    for (bool is_drained = false; !stop_.stop_requested();) {
      auto live = open_live();
      const bool is_same = live && holds(*live, place_);
      rotated_since_ = place_.modified;
      rotated_ = rotated_files(path_, rotated_since_);
      if (!is_same) catch_up(is_drained);
      is_drained = tail(live.get(), is_same || (live && holds(*live, place_)));
    }
  }

  std::unique_ptr<FileSource> open_live() const {
    return fs::exists(path_) ? std::make_unique<FileSource>(path_) : nullptr;
  }

  // Reads what was rotated away from `place_` on.
  void catch_up(bool is_drained) {
    const Place origin = place_;
    const auto first = std::ranges::find_if(rotated_, [&](const RotatedFile& file) { return holds(file, origin); });
    if (first == rotated_.end() && origin.offset > 0) {
      place_ = {.modified = origin.modified};
      if (!is_drained) report_gap(origin);
    }
    for (const RotatedFile& file : rotated_) {
      if (stop_.stop_requested()) return;
      if (first != rotated_.end() && file.modified < first->modified) continue;
      const bool is_first = first != rotated_.end() && &file == &*first;
      read_rotated(file, is_first ? origin : holds(file, place_) ? place_ : Place());
    }
  }

  void report_gap(const Place& origin) {
    const std::string description = fmt::format(
        "the log was rotated away after line {} of {}, and no copy is beside it; anything after that line is missing",
        origin.line - 1, format_time(origin.modified));
    log::warning("following {}: {}", path_.string(), description);
    Delivery delivery;
    delivery.gaps.push_back({source_, description});
    deliver(std::move(delivery));
  }

  void read_rotated(const RotatedFile& file, const Place& from) {
    FileSource raw(file.path);
    const auto plain = plain_text(raw);
    Reading reading;
    reading.splitter.set_line(from.line);
    try {
      reading.skip(*plain, from.offset - from.pending);
      while (!plain->ended()) {
        if (stop_.stop_requested()) return;
        const std::span<char> space = reading.splitter.space();
        add(reading, space.first(plain->read(space)));
        if (reading.chunk.bytes >= delivery_bytes) flush(reading, file.path, file.modified);
      }
      finish(reading, file.path, file.modified);
    } catch (const InputError& error) {
      log::warning("following {}: {}: {}", path_.string(), file.path, error.what());
      flush(reading, file.path, file.modified);
    }
  }

  // Reads the log as it grows, until it is rotated. Returns whether it was read to its end.
  bool tail(FileSource* live, bool resumes) {
    Reading reading;
    if (resumes) {
      reading.offset = place_.offset - place_.pending;
      reading.last_bytes = bytes_before(*live, reading.offset);
      reading.splitter.set_line(place_.line);
      lseek(live->descriptor(), static_cast<off_t>(reading.offset), SEEK_SET);
      if (!holds(*live, place_)) return false;
    }
    for (int idle_polls = 0; !stop_.stop_requested();) {
      const Time modified = live != nullptr ? modified_time(status_of(*live)) : 0;
      const bool was_replaced = is_replaced(live, idle_polls >= polls_after_rename);
      const std::span<char> space = reading.splitter.space();
      const size_t count = live != nullptr ? live->read(space) : 0;
      // Checked after reading, so that bytes from after a truncation are never taken for the next ones.
      if (was_truncated(live, reading)) return false;
      add(reading, space.first(count));
      if (count == 0 && was_replaced) {
        finish(reading, path_, modified);
        return true;
      }
      if (count == 0 || reading.chunk.bytes >= delivery_bytes) flush(reading, path_, modified);
      idle_polls = count == 0 ? std::min(idle_polls + 1, polls_after_rename) : 0;
      if (count == 0) pause(poll_interval);
    }
    return false;
  }

  // Before anything is read, only a new copy shows that.
  bool was_truncated(const FileSource* live, const Reading& reading) const {
    if (reading.offset == 0) return rotated_files(path_, rotated_since_) != rotated_;
    return bytes_before(*live, reading.offset) != reading.last_bytes;
  }

  // Whether the name now belongs to another file, and the writer is done with `live`.
  bool is_replaced(const FileSource* live, bool is_idle) const {
    struct stat named{};
    if (stat(path_.c_str(), &named) != 0) return false;
    if (live == nullptr) return true;
    const struct stat opened = status_of(*live);
    return (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev) && (named.st_size > 0 || is_idle);
  }

  static void add(Reading& reading, std::span<const char> bytes) {
    reading.note({bytes.data(), bytes.size()});
    reading.splitter.commit(bytes.size(), reading.chunk);
  }

  void finish(Reading& reading, const std::string& name, Time modified) {
    const uint64_t line = reading.splitter.line();
    reading.splitter.finish(reading.chunk);
    reading.splitter.set_line(line);
    flush(reading, name, modified);
  }

  void flush(Reading& reading, const std::string& name, Time modified) {
    const Chunk chunk = std::exchange(reading.chunk, {});
    if (chunk.bytes == 0 && chunk.records.empty()) return;
    Tally tally;
    reader_->read(chunk, chunk.records,
                  {.source = name,
                   .cluster = options_.cluster,
                   .overflow = [this](Delivery part) { deliver(std::move(part)); },
                   .overflow_bytes = 3 * delivery_bytes},
                  tally);
    if (tally.quarantined > 0) log::warning("quarantined {}, {}", name, tally.first_quarantined);
    place_ = {reading.offset, reading.splitter.pending(), reading.splitter.line(), fingerprint_of(reading.last_bytes),
              modified};
    deliver(reader_->take());
  }

  // Returns once it is durable, or throws.
  void deliver(Delivery delivery) {
    delivery.positions.push_back({source_, place_.to_text()});
    OrderedWriter writer(sink_);
    writer.write(0, std::move(delivery));
    writer.finish();
  }

  void pause(std::chrono::milliseconds time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop_, time, [] { return false; });
  }

  const fs::path path_;
  const std::string source_ = "follow:" + path_.string();
  const Options options_;
  Sink& sink_;
  std::unique_ptr<RecordReader> reader_;
  Place place_;
  std::vector<RotatedFile> rotated_;  // when the log was opened
  Time rotated_since_ = 0;
  std::stop_token stop_;
  std::jthread thread_;
};

Follower::Follower(const std::string& path, Options options, Sink& sink)
    : tail_(std::make_unique<Tail>(path, std::move(options), sink)) {}
Follower::~Follower() = default;

}  // namespace kw::ingest
