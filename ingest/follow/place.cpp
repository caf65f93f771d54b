#include "ingest/follow/place.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/hash.hpp"
#include "core/json.hpp"

namespace kw::ingest {

std::string Place::to_text() const {
  return to_json(Value::map({{"offset", offset},
                             {"pending", pending},
                             {"line", line},
                             {"fingerprint", fingerprint},
                             {"modified", modified}}));
}

Place Place::from_text(std::string_view text) {
  const Value fields = parse_json(text);
  const auto count = [&](std::string_view key) { return static_cast<uint64_t>(fields[key].as_int()); };
  return {count("offset"), count("pending"), count("line"), std::string(fields["fingerprint"].as_string()),
          fields["modified"].as_int()};
}

std::string fingerprint_of(std::string_view bytes) {
  return to_hex(digest({bytes.substr(bytes.size() - std::min(bytes.size(), Place::fingerprint_bytes))}));
}

Time modified_time(const struct stat& status) {
  return status.st_mtim.tv_sec * one_second + status.st_mtim.tv_nsec / 1000;
}

std::vector<RotatedFile> rotated_files(const std::filesystem::path& log, Time since) {
  const std::string full = log.filename(), stem = log.stem();
  const auto is_copy = [&](const std::string& name) {
    if (name.starts_with(full)) return name != full;
    return name.starts_with(stem) && name.size() > stem.size() + 1 && absl::ascii_ispunct(name[stem.size()]) &&
           absl::ascii_isdigit(name[stem.size() + 1]);
  };
  std::vector<RotatedFile> found;
  for (const auto& entry : std::filesystem::directory_iterator(log.parent_path())) {
    struct stat status{};
    if (!is_copy(entry.path().filename()) || stat(entry.path().c_str(), &status) != 0) continue;
    // Some compressors keep only whole seconds.
    if (S_ISREG(status.st_mode) && modified_time(status) >= since - since % one_second) {
      found.push_back({modified_time(status), entry.path(), static_cast<uint64_t>(status.st_size)});
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace kw::ingest
