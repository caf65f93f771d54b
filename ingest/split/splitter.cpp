#include "ingest/split/splitter.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/bytes.hpp"
#include "ingest/limits.hpp"

namespace kw::ingest {
namespace {

using Form = Record::Form;
constexpr size_t npos = std::string_view::npos;

// An envelope up to this size is parsed whole. In a longer one, the list is split item by item.
constexpr size_t max_whole_envelope = size_t{1} << 20;
constexpr size_t max_header_bytes = size_t{64} << 10;
constexpr size_t max_levels = 8;
constexpr size_t max_pieces = 65536;
// What an oversize record keeps at each end: enough for everything in an event but its bodies.
constexpr size_t oversize_ends = size_t{256} << 10;
// An EventList names its items within this many bytes.
constexpr size_t list_start_bytes = 128;

struct ListStart {
  size_t bracket;
  int64_t wrappers;
};

std::optional<ListStart> find_list(std::string_view text, int64_t wrappers = 1) {
  std::optional<ListStart> found;
  for_each_raw_member(text.substr(0, max_header_bytes), [&](const RawMember& member) {
    const size_t at = member.value.data() - text.data();
    if (member.value.starts_with('[') && std::ranges::count(list_keys(), member.key) > 0) {
      found = {at, wrappers};
    } else if (wrappers == 1 && (member.key == "hits" || member.key == "data")) {
      if (const auto inner = find_list(member.value, 2)) found = {at + inner->bracket, 2};
    }
    return !found && member.key != "auditID";
  });
  return found;
}

std::string_view trim_end(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// White space, control characters such as NUL, and the bytes of a byte order mark.
bool is_filler(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return code <= ' ' || code == 0xef || code == 0xbb || code == 0xbf;
}

void hold(Chunk& chunk, const std::shared_ptr<const void>& owner) {
  const auto recent = std::span(chunk.owners).last(std::min<size_t>(chunk.owners.size(), 2));
  if (!std::ranges::contains(recent, owner)) chunk.owners.push_back(owner);
}

}  // namespace

std::span<const std::string_view> list_keys() {
  static constexpr auto keys = std::to_array<std::string_view>(
      {"items", "records", "Records", "events", "logEvents", "results", "entries", "resourceLogs", "scopeLogs",
       "logRecords", "hits", "streams", "result", "values", "tables", "rows", "receivedMessages", "value"});
  return keys;
}

void Splitter::commit(size_t count, Chunk& chunk) {
  window_.commit(count);
  chunk.bytes += count;
  while (step(chunk)) {
  }
  const size_t limit = current_.dropped > 0 ? 3 * oversize_ends : max_event_bytes;
  if (window_.text().size() > limit && current_.pieces_length == 0) drop_middle();
}

void Splitter::finish(Chunk& chunk) {
  finished_ = true;
  commit(0, chunk);
  if (!levels_.empty()) chunk.records.push_back({.line = line_, .form = Form::unclosed});
  levels_.clear();
  current_ = {};
  line_ = 1;
  abutting_ = finished_ = false;
}

bool Splitter::step(Chunk& chunk) {
  if (!current_.scanning) skip_separators();
  const std::string_view text = window_.text();
  if (text.empty()) return false;
  if (current_.scanning) return split_value(chunk);
  if (current_.pieces_length > 0) return split_pieces(chunk);
  // No comma came, so the list was cut short and something else follows it.
  if (!levels_.empty() && !levels_.back().expects_item) levels_.clear();

  if (text[0] == '{') return split_json(chunk);
  if (!levels_.empty() && (text[0] == '[' || text[0] == '"')) return split_value(chunk);
  if (text[0] == '[') {
    const size_t next = text.substr(0, max_header_bytes).find_first_not_of(" \t\r\n", 1);
    if (next == npos && !finished_ && text.size() < max_header_bytes) return false;
    if (next != npos && std::string_view("{[\"]").find(text[next]) != npos) {
      push_level(0, 0);
      return true;
    }
  }
  return split_text(chunk);
}

void Splitter::skip_separators() {
  const std::string_view text = window_.text();
  size_t at = 0;
  int64_t wrappers = 0;
  for (; at < text.size() && wrappers == 0; ++at) {
    const char letter = text[at];
    if (letter == '\n') {
      ++line_;
      abutting_ = false;
    } else if (letter == ',') {
      if (!levels_.empty()) levels_.back().expects_item = true;
    } else if (letter == ']' && !levels_.empty()) {
      wrappers = levels_.back().wrappers;
      levels_.pop_back();
    } else if (!is_filler(letter) && letter != ']' && letter != '}') {
      break;
    }
  }
  if (at > 0) consume(at);
  if (wrappers > 0) current_ = {.scanner = ValueScanner(wrappers), .scanning = true, .is_remainder = true};
}

bool Splitter::split_json(Chunk& chunk) {
  const std::string_view text = window_.text();
  if (!text.starts_with(R"({"kind":"Event",)") && !text.starts_with(R"({"level":)")) {
    const std::string_view start = text.substr(0, list_start_bytes);
    if (start.size() < list_start_bytes && !finished_ && !abutting_ && !start.contains('\n')) return false;
    if ((thorough_ || contains(start, R"("items")")) && open_list()) return true;
  }
  if (thorough_ || abutting_ || !levels_.empty()) return split_value(chunk);

  const auto end = find_line_end();
  if (!end && text.size() <= max_whole_envelope) return false;
  if (!end || *end > max_whole_envelope || !trim_end(text.substr(0, *end)).ends_with('}')) return split_value(chunk);
  return emit_line(*end, Form::json, chunk);
}

bool Splitter::split_value(Chunk& chunk) {
  current_.scanning = true;
  const std::string_view text = window_.text();
  auto extent = current_.scanner.scan(text);
  if (!extent && finished_) extent = {.length = text.size()};
  if (current_.is_remainder) {
    if (!extent) return false;
    line_ += extent->newlines;
    consume(extent->length);
    return true;
  }

  const bool is_long = (extent ? extent->length : text.size()) > max_whole_envelope;
  if ((is_long || (extent && !extent->closed)) && !std::exchange(current_.sought_list, true) && open_list()) {
    return true;
  }
  if (!extent) return false;
  const Form whole = extent->newlines > 0 ? Form::pretty : Form::json;
  emit(extent->length, extent->closed ? whole : Form::broken, chunk);
  line_ += extent->newlines;
  abutting_ = true;
  return true;
}

bool Splitter::split_text(Chunk& chunk) {
  const std::string_view text = window_.text();
  if (!levels_.empty()) {
    constexpr size_t max_scalar_bytes = 64;
    const size_t end = text.substr(0, max_scalar_bytes).find_first_of(",]\n");
    if (end != npos) return emit_line(end, Form::text, chunk);
    if (text.size() < max_scalar_bytes && !finished_) return false;
    levels_.clear();
  }
  const auto end = find_line_end();
  if (!end) return false;
  const std::string_view line = text.substr(0, *end);
  const bool is_string = line.starts_with('"') && trim_end(line).ends_with('"');
  return emit_line(std::min(line.find('\0'), line.size()), is_string ? Form::json : Form::text, chunk);
}

bool Splitter::split_pieces(Chunk& chunk) {
  const std::string_view text = window_.text();
  size_t& length = current_.pieces_length;
  while (current_.pieces.is_open() && length < std::min(text.size(), max_event_bytes) &&
         current_.pieces_lines < max_pieces) {
    const auto end = find_line_end(length + 1);
    if (!end && text.size() < 2 * max_event_bytes) return false;
    if (!end || !current_.pieces.add(text.substr(length + 1, *end - length - 1))) break;
    length = *end;
    ++current_.pieces_lines;
  }
  const uint64_t newlines = current_.pieces_lines;
  emit(length, Form::pieces, chunk);
  line_ += newlines;
  return true;
}

bool Splitter::open_list() {
  const std::string_view text = window_.text();
  const auto start = text.starts_with('[') ? ListStart{0, 0} : find_list(text);
  if (!start || levels_.size() == max_levels) return false;
  push_level(start->bracket, start->wrappers);
  return true;
}

void Splitter::push_level(size_t bracket, int64_t wrappers) {
  const std::string_view before = window_.text().substr(0, bracket + 1);
  std::shared_ptr<const ListHeader> header;
  if (!levels_.empty()) {
    header = levels_.back().header;
    levels_.back().expects_item = false;
  }
  if (wrappers > 0) {
    header = std::make_shared<ListHeader>(ListHeader{std::string(before) + ']' + std::string(wrappers, '}'), header});
  }
  levels_.push_back({.header = std::move(header), .wrappers = wrappers});
  line_ += std::ranges::count(before, '\n');
  consume(before.size());
}

std::optional<size_t> Splitter::find_line_end(size_t from) {
  const std::string_view text = window_.text();
  const size_t newline = text.find('\n', std::max(from, searched_));
  searched_ = std::min(newline, text.size());
  return newline != npos || finished_ ? std::optional(searched_) : std::nullopt;
}

bool Splitter::emit_line(size_t length, Form form, Chunk& chunk) {
  const std::string_view text = window_.text();
  if (current_.dropped == 0 && text.substr(length).starts_with('\n') && current_.pieces.add(text.substr(0, length)) &&
      current_.pieces.is_open()) {
    current_.pieces_length = length;
  } else {
    emit(length, form, chunk);
  }
  return true;
}

void Splitter::emit(size_t length, Form form, Chunk& chunk) {
  Record record{.text = trim_end(window_.text().substr(0, length)), .line = line_, .form = form};
  record.length = record.text.size() + current_.dropped;
  if (record.length > max_event_bytes && form != Form::pieces) record.form = Form::oversize;
  if (chunk.owners.empty() || chunk.owners.back().get() != window_.block().get()) hold(chunk, window_.block());
  if (!levels_.empty()) {
    Level& level = levels_.back();
    level.expects_item = false;
    record.item = ++level.items;
    record.header = level.header.get();
    if (level.header) hold(chunk, level.header);
    // One report is enough when the input ends inside an item.
    if (form == Form::broken && finished_ && length == window_.text().size()) levels_.clear();
  }
  chunk.records.push_back(record);
  consume(length);
}

void Splitter::consume(size_t length) {
  window_.consume(length);
  searched_ -= std::min(searched_, length);
  current_ = {};
}

void Splitter::drop_middle() {
  const size_t count = window_.text().size() - 2 * oversize_ends;
  window_.erase(oversize_ends, count);
  current_.dropped += count;
  if (current_.scanning) current_.scanner.forget(count);
  searched_ = searched_ > oversize_ends + count ? searched_ - count : std::min(searched_, oversize_ends);
}

}  // namespace kw::ingest
