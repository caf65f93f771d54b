#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/split/container_log.hpp"
#include "ingest/split/scanner.hpp"
#include "ingest/split/window.hpp"

namespace kw::ingest {

// What came before a list whose items are records of their own, as JSON: {"logGroup":"...","logEvents":[]}.
struct ListHeader {
  std::string json;
  std::shared_ptr<const ListHeader> outer;
};

struct Record {
  enum class Form : uint8_t {
    json,      // one line that looks like JSON
    pretty,    // the same on several lines
    text,      // any other line
    pieces,    // lines of a container log that belong together
    broken,    // JSON that breaks off
    oversize,  // over `max_event_bytes`; only its start and its end are here
    unclosed,  // no text: the input ended inside a list
  };

  std::string_view text;  // followed by simdjson's padding
  uint64_t length = 0;    // in the input
  uint64_t line = 0;
  uint64_t item = 0;  // its number in a list, or 0
  const ListHeader* header = nullptr;
  Form form = Form::json;
};

// Records, and the memory that they point into.
struct Chunk {
  std::vector<Record> records;
  std::vector<std::shared_ptr<const void>> owners;
  size_t bytes = 0;              // of input
  mutable uint64_t held_by = 0;  // the EventBatch that last took its owners
};

// Cuts arriving text into records: lines, JSON values however they are laid out, and the items of long lists.
// It holds one unfinished record at most. Ordinary JSON lines cost it one search for the newline.
class Splitter {
 public:
  // `thorough` is for text that failed to parse: it trusts no line to be one value, and opens every list.
  explicit Splitter(bool thorough = false) : thorough_(thorough) {}

  // Write into `space`, then `commit` how much. Finished records are appended to `chunk`.
  std::span<char> space() { return window_.space(); }
  void commit(size_t count, Chunk& chunk);
  // Ends the input. What comes next is a new one.
  void finish(Chunk& chunk);
  // Call this before another thread reads a chunk.
  void seal() { window_.seal(); }

  // How many of the bytes committed are in no record yet, and the line that they start on.
  uint64_t pending() const { return window_.text().size() + current_.dropped; }
  uint64_t line() const { return line_; }
  void set_line(uint64_t line) { line_ = line; }

 private:
  // A list whose items are being split.
  struct Level {
    std::shared_ptr<const ListHeader> header;
    int64_t wrappers = 0;  // objects around it, whose remainder is skipped
    uint64_t items = 0;
    bool expects_item = true;
  };

  // What is known of the record that the window starts with.
  struct Current {
    ValueScanner scanner;
    PieceTracker pieces;
    size_t pieces_length = 0;
    uint64_t pieces_lines = 0;
    uint64_t dropped = 0;
    bool scanning = false;
    bool is_remainder = false;
    bool sought_list = false;
  };

  // Each of these returns false if it needs more input.
  bool step(Chunk& chunk);
  bool split_json(Chunk& chunk);
  bool split_value(Chunk& chunk);
  bool split_text(Chunk& chunk);
  bool split_pieces(Chunk& chunk);

  void skip_separators();
  bool open_list();
  void push_level(size_t bracket, int64_t wrappers);
  std::optional<size_t> find_line_end(size_t from = 0);
  bool emit_line(size_t length, Record::Form form, Chunk& chunk);
  void emit(size_t length, Record::Form form, Chunk& chunk);
  void consume(size_t length);
  void drop_middle();

  bool thorough_;
  Window window_;
  std::vector<Level> levels_;
  Current current_;
  size_t searched_ = 0;  // the search for a newline goes on from here
  uint64_t line_ = 1;
  bool abutting_ = false;  // the last value on this line did not end it
  bool finished_ = false;
};

// The keys under which envelopes hold lists of records.
std::span<const std::string_view> list_keys();

}  // namespace kw::ingest
