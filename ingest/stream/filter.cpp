#include "ingest/stream/filter.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "ingest/limits.hpp"
#include "ingest/stream/source.hpp"

namespace kw::ingest {
namespace {

class Utf8Filter final : public Filter {
 public:
  explicit Utf8Filter(const char* encoding) : encoding_(encoding), converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(converter_) == -1)
      throw InputError("cannot read {} here; save it as UTF-8", encoding);
  }
  ~Utf8Filter() override { iconv_close(converter_); }

  size_t convert(std::string_view& input, bool last, std::span<char> out) override {
    if (input.empty()) return 0;
    char* from = const_cast<char*>(input.data());
    char* to = out.data();
    size_t left = input.size(), room = out.size();
    const bool stopped = iconv(converter_, &from, &left, &to, &room) == static_cast<size_t>(-1);
    input = {from, left};
    if (stopped && room == out.size() && (last || errno == EILSEQ))
      throw InputError("the {} text is damaged", encoding_);
    return out.size() - room;
  }

 private:
  const char* encoding_;
  iconv_t converter_;
};

class CarriageReturnFilter final : public Filter {
  size_t convert(std::string_view& input, bool, std::span<char> out) override {
    const size_t count = std::min(input.size(), out.size());
    std::ranges::replace_copy(input.substr(0, count), out.begin(), '\r', '\n');
    input.remove_prefix(count);
    return count;
  }
};

}  // namespace

std::unique_ptr<Filter> carriage_return_filter() { return std::make_unique<CarriageReturnFilter>(); }
std::unique_ptr<Filter> utf8_filter(const char* encoding) { return std::make_unique<Utf8Filter>(encoding); }

size_t LineFilter::convert(std::string_view& input, bool last, std::span<char> out) {
  if (output_sent_ == output_.size()) {
    output_.clear();
    output_sent_ = 0;
  }
  while (output_.empty() && !input.empty()) {
    const size_t end = std::min(input.find('\n'), input.size());
    line_ += input.substr(0, end);
    if (line_.size() > max_event_bytes) throw InputError("line {} is over {} MiB", line_number_, max_event_bytes >> 20);
    if (end < input.size()) end_line();
    input.remove_prefix(std::min(end + 1, input.size()));
  }
  if (output_.empty() && last && !std::exchange(finished_, true)) {
    end_line();
    finish();
  }
  const size_t count = output_.copy(out.data(), out.size(), output_sent_);
  output_sent_ += count;
  return count;
}

void LineFilter::end_line() {
  std::string_view line = line_;
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  while (line.ends_with('\r')) line.remove_suffix(1);
  add_line(line);
  line_.clear();
  ++line_number_;
}

void LineFilter::write(std::string_view json, uint64_t line) {
  // Keeps line numbers true, unless a flood of blank lines makes that costly.
  const uint64_t blank_lines = std::min<uint64_t>(line - std::min(line, output_line_), max_event_bytes);
  output_.append(blank_lines, '\n').append(json) += '\n';
  output_line_ = std::max(line, output_line_) + 1;
}

}  // namespace kw::ingest
