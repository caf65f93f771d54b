#include "ingest/record_reader.hpp"

#include <absl/strings/escaping.h>

#include <vector>

#include "core/bytes.hpp"
#include "ingest/collector.hpp"
#include "ingest/envelopes/salvage.hpp"
#include "ingest/limits.hpp"
#include "ingest/stream/source.hpp"

namespace kw::ingest {
namespace {

using Form = Record::Form;
constexpr size_t npos = std::string_view::npos;

// How many times a record may be text inside text, and how many envelopes may be around it in all.
constexpr size_t max_layers = 8;
constexpr size_t max_envelopes = 24;
constexpr size_t max_retrying_envelopes = 4;
// A node's name, a time, or a shipper's tag.
constexpr size_t max_prefix_bytes = 512;
// Parsers grow to the largest record and stay so, unless they are replaced.
constexpr size_t large_record_bytes = size_t{2} << 20;

constexpr std::string_view truncation_marker = "[Truncated...]";
constexpr std::string_view other_json = "other JSON record";
constexpr std::string_view other_text = "text line";

// What a record is, if it is to be skipped. Empty if it gave events, or was counted or quarantined.
using Kind = std::string_view;

std::string_view trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

std::string padded(std::string text) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  return text;
}

// Where a whole record starts on a line that begins with half of one.
size_t find_restart(std::string_view line) {
  constexpr size_t telling_bytes = 8;
  const size_t event = line.rfind(R"({"kind":"Event",)");
  return event != npos && event > 0 ? event : line.rfind(line.substr(0, telling_bytes));
}

}  // namespace

class RecordReader::Unwrapper {
 public:
  explicit Unwrapper(std::string redaction_key) : collector(std::move(redaction_key)) {}

  void start(const Input& input, Tally& tally) {
    input_ = &input;
    tally_ = &tally;
    record_ = nullptr;
  }

  void read_chunk(const Chunk& chunk, std::span<const Record> records) {
    read_records(records, {}, {.chunk = &chunk});
    record_ = nullptr;
  }

  Kind quarantine(std::string_view cause, std::string_view text) {
    std::string place = input_->place;
    if (record_ != nullptr) place += fmt::format("{}line {}", place.empty() ? "" : ", ", record_->line);
    if (record_ != nullptr && record_->item > 0) place += fmt::format(", item {}", record_->item);
    if (place.empty()) place = "end";
    if (tally_->quarantined++ == 0) tally_->first_quarantined = fmt::format("{}: {}", place, cause);
    collector.quarantine(
        {.source = input_->source,
         .place = std::move(place),
         .cause = std::string(cause),
         .length = record_ != nullptr && record_->form == Form::oversize ? record_->length : text.size(),
         .text = is_harmless(text) ? std::optional<std::string>(text) : std::nullopt});
    return {};
  }

  Collector collector;

 private:
  // How some text was reached.
  struct Way {
    const Chunk* chunk = nullptr;  // if the text is one line in it
    size_t layer = 0;              // which parser is free
    size_t envelopes = 0;
    bool was_resplit = false;
    std::string_view cut_cause;

    Way deeper() const { return {.layer = layer + 1, .envelopes = envelopes, .was_resplit = was_resplit}; }
  };

  struct Layer {
    simdjson::dom::parser parser;
    JsonWriter writer;
  };

  void read_records(std::span<const Record> records, const Context& outer, const Way& way) {
    const ListHeader* header = nullptr;
    Context context = outer;
    for (const Record& record : records) {
      if (way.layer == 0) record_ = &record;
      if (std::exchange(header, record.header) != record.header) note_headers(header, context = outer);
      skip(read_record(record, context, way));
      if (record.text.size() > large_record_bytes && way.layer == 0) layers_ = std::vector<Layer>(max_layers);
    }
  }

  static void note_headers(const ListHeader* header, Context& context) {
    if (header == nullptr) return;
    note_headers(header->outer.get(), context);
    thread_local simdjson::dom::parser parser;
    if (element root; parser.parse(header->json).get(root) == simdjson::SUCCESS) note_context(root, context);
  }

  Kind read_record(const Record& record, const Context& context, const Way& way) {
    switch (record.form) {
      case Form::json:
        return read_json(record.text, context, way);
      case Form::pretty:
        return read_pretty(record.text, context, way);
      case Form::text:
        return read_line(record.text, context, way);
      case Form::pieces:
        for (std::string& joined : join_pieces(record.text)) {
          skip(read_line(padded(std::move(joined)), context, way.deeper()));
        }
        return {};
      case Form::broken:
        return recover(record.text, "the JSON breaks off", context, way);
      case Form::oversize:
        return read_oversize(record.text, record.length > record.text.size() ? Cut::middle : Cut::nothing, context,
                             way);
      default:
        return quarantine("the input ends inside a list", "");
    }
  }

  Kind read_json(std::string_view text, const Context& context, const Way& way) {
    if (way.layer >= max_layers) return quarantine("too many envelopes", text);
    if (has_more_values(text, max_event_values)) return read_oversize(text, Cut::nothing, context, way);
    if (const auto fault = collector.add_routine(text, way.chunk, cluster_of(context)))
      return count_event(*fault, text);
    if (const EventFields* native = collector.parse_native(text, cluster_of(context))) {
      if (const Outline outline(*native); outline.is_event) return add_event(outline, text, context, way);
    }
    element root;
    if (const auto error = layers_[way.layer].parser.parse(text.data(), text.size(), false).get(root)) {
      return recover(text, simdjson::error_message(error), context, way);
    }
    return unwrap(root, text, context, way);
  }

  Kind read_pretty(std::string_view text, const Context& context, const Way& way) {
    std::string line(text.size() + simdjson::SIMDJSON_PADDING, '\0');
    size_t length = 0;
    if (simdjson::minify(text.data(), text.size(), line.data(), length) != simdjson::SUCCESS) {
      return quarantine("a string is never closed", text);
    }
    return read_json({line.data(), length}, context, way.deeper());
  }

  // A line of a file or a string in an envelope, which may have a prefix before its JSON.
  Kind read_line(std::string_view line, const Context& context, Way way) {
    line = trim(line);
    if (const auto cause = unreadable_cause(line)) return quarantine(*cause, "");
    if (line.starts_with('{')) return read_any_json(line, context, way);
    if (const Kind kind = foreign_kind(line); !kind.empty()) return kind;

    Context inner = context;
    const auto time = parse_time(line.substr(0, line.find_first_of(" \t")));
    if (time) inner.time = time;
    const size_t brace = line.substr(0, max_prefix_bytes).find('{');
    if (brace != npos && line.substr(brace + 1, 2).find('"') != npos)
      return read_any_json(line.substr(brace), inner, way);
    if (time || way.envelopes > 0 || input_->is_prose) return other_text;
    return quarantine("it is not a JSON object", line);
  }

  Kind read_any_json(std::string_view text, const Context& context, const Way& way) {
    // Only a string in an envelope can span lines.
    if (way.chunk == nullptr && text.contains('\n')) return read_pretty(text, context, way);
    return read_json(text, context, way);
  }

  Kind read_oversize(std::string_view text, Cut cut, const Context& context, const Way& way) {
    const std::string cause =
        fmt::format("the record is over {} MiB or {} values", max_event_bytes >> 20, max_event_values);
    text.remove_prefix(std::min(text.find('{'), text.size()));
    auto salvaged = salvage_cut_event(text, cut, cause);
    return salvaged ? read_salvaged(std::move(*salvaged), cause, context, way) : quarantine(cause, "");
  }

  Kind read_salvaged(std::string json, std::string_view cut_cause, const Context& context, const Way& way) {
    std::ranges::replace(json, '\n', ' ');
    Way next = way.deeper();
    next.cut_cause = cut_cause;
    next.was_resplit = true;
    const std::string text = padded(std::move(json));
    if (element root;
        next.layer < max_layers && layers_[next.layer].parser.parse(text).get(root) == simdjson::SUCCESS) {
      return unwrap(root, text, context, next);
    }
    return quarantine("the JSON is invalid", text);
  }

  // `text` did not parse. It may be several records, one with a bad part, or one that was cut.
  Kind recover(std::string_view text, std::string_view cause, const Context& context, const Way& way) {
    if (way.layer + 1 >= max_layers) return quarantine(cause, text);
    // A line of a file that breaks off unmarked may yet be finished, and would then be stored twice.
    if (text.ends_with(truncation_marker) || (way.envelopes > 0 && context.time && !text.ends_with('}'))) {
      constexpr std::string_view cut_cause = "it was cut short on its way";
      if (auto salvaged = salvage_cut_event(text, Cut::end, cut_cause)) {
        return read_salvaged(std::move(*salvaged), cut_cause, context, way);
      }
    }
    if (!way.was_resplit) return resplit(text, context, way);
    if (auto repaired = repair(text)) return read_salvaged(std::move(*repaired), "", context, way);
    return way.envelopes > 0 && !contains(text, "auditID") ? other_text : quarantine(cause, text);
  }

  Kind resplit(std::string_view text, const Context& context, const Way& way) {
    Way next = way.deeper();
    next.was_resplit = true;
    size_t restart = find_restart(text);
    simdjson::dom::parser& parser = layers_[next.layer].parser;
    if (restart == 0 || parser.parse(&text[restart], text.size() - restart, false).error() != simdjson::SUCCESS) {
      restart = text.size();
    }
    for (const std::string_view part : {text.substr(0, restart), text.substr(restart)}) {
      MemorySource source;
      source.bytes = part;
      source.is_last = true;
      read_source(source, Splitter(true), context, next);
    }
    return {};
  }

  void read_source(Source& source, Splitter splitter, const Context& context, const Way& way) {
    for (bool is_last = false; !is_last;) {
      Chunk chunk;
      is_last = source.ended();
      is_last ? splitter.finish(chunk) : splitter.commit(source.read(splitter.space()), chunk);
      read_records(chunk.records, context, way);
    }
  }

  Kind read_base64(std::string_view text, const Context& context, const Way& way) {
    std::string decoded;
    if (text.empty() || !absl::Base64Unescape({text.data(), text.size()}, &decoded)) return other_json;
    MemorySource source;
    source.bytes = decoded;
    source.is_last = true;
    try {
      read_source(*plain_text(source), Splitter(), context, way.deeper());
    } catch (const InputError& error) {
      quarantine(error.what(), "");
    }
    return {};
  }

  // `text` is that of `value`, where it is at hand.
  Kind unwrap(element value, std::string_view text, const Context& context, Way way) {
    if (value.is_object()) {
      const EventFields fields(value);
      if (const Outline outline(fields); outline.is_event) return add_event(outline, text, context, way);
    }
    if (++way.envelopes > max_envelopes) return other_json;
    way.was_resplit = false;
    if (value.is_string()) return read_line(text_of(value), context, way.deeper());
    if (value.is_array()) return unwrap_array(value, context, way);
    if (!value.is_object()) return other_json;
    if (const Kind kind = foreign_kind(value); !kind.empty()) return kind;

    Context inner = context;
    note_context(value, inner);
    Kind kind = other_json;
    size_t cursor = 0;
    while (const auto payload = next_payload(value, cursor)) {
      const Kind found = unwrap_payload(*payload, inner, way);
      if (found.empty()) return found;
      if (kind == other_json) kind = found;
      // Some objects lie on two paths, so trying others after one would double the work at each level.
      if (payload->value.is_object() && way.envelopes > max_retrying_envelopes) break;
    }
    return kind;
  }

  Kind unwrap_payload(const Payload& payload, const Context& context, const Way& way) {
    if (payload.form == Payload::Form::base64) return read_base64(text_of(payload.value), context, way);
    if (payload.form == Payload::Form::record) return unwrap(payload.value, "", context, way);
    JsonWriter& writer = layers_[way.layer].writer;
    writer.clear();
    payload.translate(payload.value, writer);
    return read_json(writer.text(), context, way.deeper());
  }

  // A list of records, or a row: Logs Insights' fields, a table's cells, or Loki's time and line.
  Kind unwrap_array(element array, const Context& context, const Way& way) {
    Field first;
    if (element found; array.at(0).get(found) == simdjson::SUCCESS) first = found;
    Context inner = context;
    if (child(first, "field") && child(first, "value")) {
      Field message;
      for_each_item(array, [&](element cell) {
        const std::string_view name = text_of(child(cell, "field"));
        const Field value = child(cell, "value");
        if (name == "@message") message = value;
        if (value) note_field(name, *value, inner);
      });
      return message ? unwrap(*message, "", inner, way) : "Logs Insights row (select @message)";
    }
    if (first && context.columns && !first->is_array()) return unwrap_cells(array, context, way);
    if (element line; is_digits(text_of(first)) && array.at(1).get(line) == simdjson::SUCCESS) {
      note_field("timestamp", *first, inner);
      return unwrap(line, "", inner, way);
    }
    for_each_item(array, [&](element item) { skip(unwrap(item, "", context, way)); });
    return {};
  }

  Kind unwrap_cells(element row, Context context, const Way& way) {
    const auto columns = std::exchange(context.columns, nullptr);
    JsonWriter& writer = layers_[way.layer].writer;
    writer.clear();
    writer.open('{');
    size_t column = 0;
    for_each_item(row, [&](element cell) {
      if (column < columns->size()) writer.key((*columns)[column++]).value(cell);
    });
    return read_json(writer.close('}').text(), context, way.deeper());
  }

  static bool is_digits(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == npos; }

  std::string_view cluster_of(const Context& context) const {
    const std::string_view cluster = input_->cluster.empty() ? context.cluster : input_->cluster;
    return cluster.empty() ? "default" : cluster;
  }

  Kind add_event(const Outline& outline, std::string_view text, const Context& context, const Way& way) {
    std::optional<Context> merged;
    if (outline.has_shipper_fields) note_context(outline.fields.root(), merged.emplace(context));
    const Context& known = merged ? *merged : context;
    const std::string_view fault = collector.add({.outline = outline,
                                                  .text = text,
                                                  .chunk = way.chunk,
                                                  .cluster = cluster_of(known),
                                                  .logged_at = known.time,
                                                  .cut_cause = way.cut_cause});
    return count_event(fault, text);
  }

  Kind count_event(std::string_view fault, std::string_view text) {
    if (!fault.empty()) return quarantine(fault, text);
    ++tally_->events;
    if (collector.ready_bytes() >= input_->overflow_bytes && input_->overflow) input_->overflow(collector.take());
    return {};
  }

  void skip(Kind kind) {
    if (kind.empty()) return;
    const auto known = tally_->skipped.find(kind);
    ++(known != tally_->skipped.end() ? known->second : tally_->skipped[std::string(kind)]);
  }

  std::vector<Layer> layers_{max_layers};
  const Input* input_ = nullptr;
  Tally* tally_ = nullptr;
  const Record* record_ = nullptr;  // the outermost one
};

RecordReader::RecordReader(std::string redaction_key)
    : unwrapper_(std::make_unique<Unwrapper>(std::move(redaction_key))) {}
RecordReader::~RecordReader() = default;

void RecordReader::read(const Chunk& chunk, std::span<const Record> records, const Input& input, Tally& tally) {
  unwrapper_->start(input, tally);
  unwrapper_->read_chunk(chunk, records);
}

void RecordReader::quarantine_rest(std::string_view cause, const Input& input, Tally& tally) {
  unwrapper_->start(input, tally);
  unwrapper_->quarantine(cause, "");
}

void RecordReader::expect(size_t events) { unwrapper_->collector.expect(events); }
Delivery RecordReader::take() { return unwrapper_->collector.take(); }
size_t RecordReader::ready_bytes() const { return unwrapper_->collector.ready_bytes(); }

}  // namespace kw::ingest
