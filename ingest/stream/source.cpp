#include "ingest/stream/source.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "ingest/stream/filter.hpp"

namespace kw::ingest {
namespace {

using namespace std::string_view_literals;
constexpr size_t npos = std::string_view::npos;

// Firehose compresses twice, and UTF-16 CSV adds two more.
constexpr size_t max_filters = 4;
constexpr size_t first_read_bytes = 512;
constexpr size_t buffer_bytes = size_t{128} << 10;
constexpr size_t max_sniffed_lines = 40;

// A source whose next bytes can be seen before they are taken.
class Lookahead final : public Source {
 public:
  explicit Lookahead(Source& source) : source_(source) {}

  // Adds to `seen`, and returns whether it could.
  bool fill() {
    if (source_.ended()) return false;
    const size_t kept = seen.size();
    std::ranges::copy(seen, buffer_.begin());
    if (filled_up_) buffer_.resize(std::clamp(4 * buffer_.size(), first_read_bytes, buffer_bytes));
    seen = {buffer_.data(), kept};
    if (is_full()) throw InputError("the input is damaged");
    seen = {buffer_.data(), kept + source_.read(std::span(buffer_).subspan(kept))};
    filled_up_ = seen.size() > buffer_.size() / 2;
    return seen.size() > kept;
  }

  bool is_full() const { return seen.size() > buffer_bytes / 2; }
  bool sees_all() const { return source_.ended(); }

  size_t read(std::span<char> out) override {
    if (seen.empty()) return source_.read(out);
    const size_t count = seen.copy(out.data(), out.size());
    seen.remove_prefix(count);
    return count;
  }
  bool ended() const override { return seen.empty() && source_.ended(); }

  std::string_view seen;

 private:
  Source& source_;
  std::string buffer_;
  bool filled_up_ = true;
};

class Filtered final : public Source {
 public:
  Filtered(std::unique_ptr<Lookahead> input, std::unique_ptr<Filter> filter)
      : input_(std::move(input)), filter_(std::move(filter)) {}

  size_t read(std::span<char> out) override {
    while (!ended_) {
      const bool last = input_->sees_all();
      if (const size_t count = filter_->convert(input_->seen, last, out)) return count;
      ended_ = last;
      if (!input_->fill() && !input_->sees_all()) break;
    }
    return 0;
  }
  bool ended() const override { return ended_; }

 private:
  std::unique_ptr<Lookahead> input_;
  std::unique_ptr<Filter> filter_;
  bool ended_ = false;
};

void refuse_other_formats(std::string_view start) {
  struct Magic {
    size_t at;
    std::string_view bytes;
    const char* kind;
  };
  static constexpr Magic formats[] = {{0, "PK\x03\x04", "zip archive (unpack it first)"},
                                      {257, "ustar", "tar archive (unpack it first)"},
                                      {0, "BZh", "bzip2 file (decompress it first)"},
                                      {0, "\xfd\x37zXZ", "xz file (decompress it first)"},
                                      {0, "\x04\x22\x4d\x18", "LZ4 file (decompress it first)"},
                                      {0, "PAR1", "Parquet file (export it as JSON)"},
                                      {0, "Obj\x01", "Avro file (export it as JSON)"},
                                      {0, "SQLite format 3", "SQLite database"}};
  for (const Magic& format : formats) {
    if (start.substr(std::min(format.at, start.size())).starts_with(format.bytes)) {
      throw UnsupportedFormat("{}", format.kind);
    }
  }
}

// NULs do not count: a log may have a run of them.
bool looks_binary(std::string_view start) {
  constexpr int max_control_characters = 3;
  const auto is_control = [](char letter) {
    return letter > 0 && letter < ' ' && letter != '\x1b' && !absl::ascii_isspace(letter);
  };
  return std::ranges::count_if(start.substr(0, first_read_bytes), is_control) > max_control_characters;
}

// The filter that input which begins with `start` needs, if any; nothing if it is too early to say.
std::optional<std::unique_ptr<Filter>> choose_filter(std::string_view start, bool is_enough) {
  if (start.size() < 4 && !is_enough) return std::nullopt;
  if (start.starts_with("\x1f\x8b")) return gzip_filter();
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18")) return zstd_filter();
  if (start.starts_with("\xff\xfe\0\0"sv) || start.starts_with("\0\0\xfe\xff"sv)) return utf8_filter("UTF-32");
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return utf8_filter("UTF-16");
  if (start.starts_with("{\0\"\0"sv)) return utf8_filter("UTF-16LE");
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  if (start.starts_with('{') || start.starts_with('[')) return nullptr;
  refuse_other_formats(start);
  if (looks_binary(start) && !start.contains("auditID")) {
    if (is_enough) throw UnsupportedFormat("binary file");
    return std::nullopt;
  }

  if (!start.contains('\n') && start.find('\r') < start.size() - 1) return carriage_return_filter();

  std::vector<std::string_view> lines;
  for (size_t at = 0; at < start.size() && lines.size() < max_sniffed_lines;) {
    const size_t end = start.find('\n', at);
    if (end == npos && !is_enough) break;
    lines.push_back(start.substr(at, end - at));
    at = std::min(end, start.size()) + 1;
  }
  if (auto filter = yaml_filter(lines)) return filter;
  if (auto filter = csv_filter(lines)) return filter;
  const bool has_json = std::ranges::any_of(lines, [](std::string_view line) { return line.contains('{'); });
  if (has_json || is_enough || lines.size() == max_sniffed_lines) return nullptr;
  return std::nullopt;
}

class PlainText final : public Source {
 public:
  explicit PlainText(Source& raw) : top_(std::make_unique<Lookahead>(raw)) {}

  size_t read(std::span<char> out) override {
    while (!is_plain_) {
      if (!top_->fill() && !top_->sees_all()) return 0;
      auto filter = choose_filter(top_->seen, top_->sees_all() || top_->is_full());
      if (!filter) continue;
      is_plain_ = *filter == nullptr;
      if (!is_plain_) add(std::move(*filter));
    }
    return top_->read(out);
  }
  bool ended() const override { return is_plain_ && top_->ended(); }

 private:
  void add(std::unique_ptr<Filter> filter) {
    if (filters_.size() == max_filters)
      throw InputError("it has over {} layers of compression and encoding", max_filters);
    filters_.push_back(std::make_unique<Filtered>(std::move(top_), std::move(filter)));
    top_ = std::make_unique<Lookahead>(*filters_.back());
  }

  std::vector<std::unique_ptr<Filtered>> filters_;
  std::unique_ptr<Lookahead> top_;
  bool is_plain_ = false;
};

}  // namespace

std::unique_ptr<Source> plain_text(Source& raw) { return std::make_unique<PlainText>(raw); }

}  // namespace kw::ingest
