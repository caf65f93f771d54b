#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/delivery.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"
#include "ingest/decoder.hpp"

namespace kw::ingest {

// One line as the apiserver writes it. `bodies` are members, each followed by a comma.
inline std::string event_line(std::string_view id, std::string_view bodies = "", std::string_view resource = "pods",
                              std::string_view verb = "patch") {
  return fmt::format(
      R"({{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"RequestResponse","auditID":"{}",)"
      R"("stage":"ResponseComplete","requestURI":"/x","verb":"{}","user":{{"username":"ann"}},)"
      R"("objectRef":{{"resource":"{}","name":"db"}},{}"requestReceivedTimestamp":"2027-01-02T14:38:30.000000Z",)"
      R"("stageTimestamp":"2027-01-02T14:38:31.000000Z","annotations":{{"a":"b"}}}})",
      id, verb, resource, bodies);
}

inline std::string event_lines(int first, int count) {
  std::string lines;
  for (int id = first; id < first + count; ++id) lines += event_line(std::to_string(id)) + '\n';
  return lines;
}

inline std::vector<std::string> numbers(int count) {
  std::vector<std::string> ids(count);
  for (int id = 0; id < count; ++id) ids[id] = std::to_string(id);
  return ids;
}

// What some deliveries held.
struct Collected {
  void add(const Delivery& delivery) {
    for (const Event& event : delivery.batch.events) {
      ids.emplace_back(event.audit_id);
      texts.emplace_back(event.text);
      clusters.push_back(event.caller->cluster);
    }
    quarantined.insert(quarantined.end(), delivery.quarantined.begin(), delivery.quarantined.end());
    gaps += delivery.gaps.size();
    ++deliveries;
  }

  Value event(size_t index = 0) const { return parse_json(texts.at(index)); }

  std::vector<std::string> ids, texts, clusters;
  std::vector<Quarantined> quarantined;
  Skipped skipped;
  size_t gaps = 0;
  size_t deliveries = 0;
};

inline Collected decode(std::string_view input, size_t piece = std::string_view::npos, const char* key = "key") {
  Collected all;
  Decoder decoder(key);
  decoder.start({.source = "test", .overflow = [&](const Delivery& delivery) { all.add(delivery); }});
  for (; !input.empty(); input.remove_prefix(std::min(piece, input.size()))) decoder.feed(input.substr(0, piece));
  decoder.finish();
  all.add(decoder.take());
  all.skipped = decoder.take_skipped();
  return all;
}

// Commits at once, and finds no duplicates.
class CollectingSink final : public Sink {
 public:
  void prepare(Delivery&) override {}

  void enqueue(Delivery delivery) override {
    const std::lock_guard lock(mutex_);
    if (failures_ > 0 && !delivery.batch.events.empty()) {
      --failures_;
      return delivery.done({.error = "the disk is full"});
    }
    collected_.add(delivery);
    for (const SourcePosition& at : delivery.positions) positions_[at.source] = at.position;
    delivery.done({.stored = delivery.batch.events.size()});
  }

  std::optional<std::string> position(const std::string& source) override {
    const std::lock_guard lock(mutex_);
    return positions_.contains(source) ? std::optional(positions_[source]) : std::nullopt;
  }

  void fail_next() {
    const std::lock_guard lock(mutex_);
    ++failures_;
  }

  Collected collected() {
    const std::lock_guard lock(mutex_);
    return collected_;
  }

 private:
  std::mutex mutex_;
  Collected collected_;
  std::map<std::string, std::string> positions_;
  int failures_ = 0;
};

class Folder {
 public:
  Folder() { std::filesystem::create_directory(path_); }
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(std::string_view name) const { return path_ / name; }

  std::string append(std::string_view name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::app | std::ios::binary) << content;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("kw-ingest-" + to_hex(random_bytes(8)));
};

}  // namespace kw::ingest
