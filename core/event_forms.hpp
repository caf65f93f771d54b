#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/event.hpp"
#include "core/event_fields.hpp"

// Heartbeats and polls repeat an earlier event letter for letter, but for a few strings. Such an event is a form whose
// blanks are filled in, and each form is parsed once.
namespace kw {

// A longer event is not looked at.
constexpr size_t max_form_bytes = 4096;

// Parts of an event's text, in their order. The strings hold nothing that JSON would escape.
struct Blanks {
  std::string_view audit_id;
  std::string_view caller;   // its members, with the comma before them
  std::string_view version;  // the object's resourceVersion, where there is one
  std::string_view received_time;
  std::string_view stage_time;
};

// A guess from the text, which EventForms checks. Empty for an event that is unlikely to repeat.
std::optional<Blanks> find_blanks(std::string_view text, std::string_view caller_members);

// One thread at a time.
class EventForms {
 public:
  // Appends the event that the text is to the batch, and gives its fields; or null.
  using Parse = std::function<const EventFields*(std::string_view, EventBatch&)>;

  EventForms();

  // Appends to `batch` the event that `text` is, without its text and caller. False unless the text is valid, has no
  // bodies, and has these blanks as the fields that they are named for.
  bool add(std::string_view text, const Blanks& blanks, EventBatch& batch, const Parse& parse);

 private:
  std::string_view form_of(std::string_view text, const Blanks& blanks);
  const Event* find_or_learn(std::string_view form, bool has_version, const Parse& parse);

  // Stands in each blank of a form. Nobody can guess it, so a field that has it for its value is that blank.
  std::string filler_;
  std::string form_;

  std::string known_text_;             // never grows past its capacity
  std::shared_ptr<EventBatch> known_;  // forms, parsed; their text is in `known_text_`
  absl::flat_hash_map<uint64_t, size_t> by_hash_;
  uint64_t held_by_ = 0;  // the batch that last took a reference to `known_`
};

}  // namespace kw
