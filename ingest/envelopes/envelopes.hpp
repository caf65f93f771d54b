#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dom.hpp"
#include "core/time.hpp"
#include "ingest/envelopes/json_writer.hpp"

// What clouds and log shippers put around audit events.
namespace kw::ingest {

// What envelopes say of the events inside them.
struct Context {
  std::string cluster;
  std::optional<Time> time;                                 // when the event was logged
  std::shared_ptr<const std::vector<std::string>> columns;  // of a table whose rows are arrays
};

// Adds to `context` what the object `envelope` says.
void note_context(element envelope, Context& context);
// The same for one named field of a row.
void note_field(std::string_view name, element value, Context& context);

// One place where an envelope may hold events.
struct Payload {
  enum class Form : uint8_t {
    record,  // an event or another envelope, as JSON or in a string
    base64,  // any input, such as gzip
    other,   // a shape that `translate` turns into JSON
  };

  element value;
  Form form = Form::record;
  void (*translate)(element, JsonWriter&) = nullptr;
};

// The places in the object `envelope`, the likeliest first. Each call goes on from `cursor`, which starts at 0.
std::optional<Payload> next_payload(element envelope, size_t& cursor);

// What an object or a line is, if it is known to be no audit event and to hold none; otherwise "".
std::string_view foreign_kind(element record);
std::string_view foreign_kind(std::string_view line);

}  // namespace kw::ingest
