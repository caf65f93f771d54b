#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Conversions that stand between the input's bytes and the splitter's JSON and text.
namespace kw::ingest {

class Filter {
 public:
  virtual ~Filter() = default;

  // Consumes from the front of `input` and returns how much it wrote to `out`, which has room for 16 bytes or more.
  // Returning 0 asks for more input or, if `last` says that there is none, ends the output. Throws InputError.
  virtual size_t convert(std::string_view& input, bool last, std::span<char> out) = 0;
};

// Both read any number of concatenated members.
std::unique_ptr<Filter> gzip_filter();
std::unique_ptr<Filter> zstd_filter();

// `encoding` is a name that iconv knows.
std::unique_ptr<Filter> utf8_filter(const char* encoding);

// Makes each carriage return a newline.
std::unique_ptr<Filter> carriage_return_filter();

// These write each document or row as JSON, on the line where it began, and give nothing for other formats.
// `lines` are the first of the input.
std::unique_ptr<Filter> yaml_filter(const std::vector<std::string_view>& lines);
std::unique_ptr<Filter> csv_filter(const std::vector<std::string_view>& lines);

// The base of filters that turn lines into JSON records.
class LineFilter : public Filter {
 public:
  size_t convert(std::string_view& input, bool last, std::span<char> out) final;

 protected:
  virtual void add_line(std::string_view line) = 0;
  virtual void finish() = 0;

  uint64_t line_number() const { return line_number_; }
  void write(std::string_view json, uint64_t line);

 private:
  void end_line();

  std::string line_;
  uint64_t line_number_ = 1;
  std::string output_;
  size_t output_sent_ = 0;
  uint64_t output_line_ = 1;
  bool finished_ = false;
};

}  // namespace kw::ingest
