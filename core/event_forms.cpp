#include "core/event_forms.hpp"

#include <random>
#include <utility>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "core/row.hpp"

namespace kw {
namespace {

constexpr size_t npos = std::string_view::npos;
// From the end of the caller to the times, where no bodies lie between.
constexpr size_t max_object_and_status_bytes = 512;
// Room for a few thousand forms. When it is full, all are forgotten.
constexpr size_t remembered_bytes = 2 << 20;

// The string after a key that was found at `at`. Empty if it has an escape or is not ASCII, or if the text ends right
// after it.
std::string_view plain_string(std::string_view text, size_t at, std::string_view key) {
  if (at == npos) return {};
  const size_t start = at + key.size();
  for (at = start; at + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    const Bytes bytes = load_bytes(&text[at]);  // signed, so all beyond ASCII is below the quote
    if (const uint64_t special = to_bits((bytes <= '"') | (bytes == '\\'))) {
      at += std::countr_zero(special);
      return text[at] == '"' ? text.substr(start, at - start) : std::string_view();
    }
  }
  return {};
}

// A time, so that a form is an event too.
std::string random_filler() {
  std::random_device device;
  return format_time(std::uniform_int_distribution<Time>(0, 365 * 5000 * one_day)(device));
}

}  // namespace

std::optional<Blanks> find_blanks(std::string_view text, std::string_view caller_members) {
  // The ends of keys, from a letter that is rare.
  constexpr std::string_view id_key = R"(D":")", version_key = R"(Version":")",
                             received_key = R"(ReceivedTimestamp":")";
  constexpr std::string_view stage_key = R"(","stageTimestamp":")", end_of_body = R"(}},"request)";
  if (text.size() > max_form_bytes) return std::nullopt;
  const std::string_view head(text.begin(), caller_members.begin()), tail(caller_members.end(), text.end());
  const size_t times = find_word(tail.substr(0, max_object_and_status_bytes), received_key);
  const std::string_view object = tail.substr(0, times);
  if (times == npos || object.ends_with(end_of_body)) return std::nullopt;

  Blanks blanks{.audit_id = plain_string(head, find_word(head, id_key), id_key),
                .caller = caller_members,
                .received_time = plain_string(tail, times, received_key)};
  if (blanks.audit_id.empty() || blanks.received_time.empty()) return std::nullopt;
  const std::string_view rest(blanks.received_time.end(), tail.end());
  blanks.stage_time = plain_string(rest, rest.starts_with(stage_key) ? 0 : npos, stage_key);
  // It comes after the apiVersion.
  if (const void* last = memrchr(object.data(), version_key.front(), object.size())) {
    const std::string_view before(object.begin(), static_cast<const char*>(last)), key(before.end(), object.end());
    const bool is_version = before.ends_with("resource") && key.starts_with(version_key);
    blanks.version = plain_string(key, is_version ? 0 : npos, version_key);
  }
  return blanks.stage_time.empty() ? std::nullopt : std::optional(blanks);
}

EventForms::EventForms() : filler_(random_filler()), known_(std::make_shared<EventBatch>()) {
  form_.resize(max_form_bytes + 4 * filler_.size());
  known_text_.reserve(remembered_bytes);
}

std::string_view EventForms::form_of(std::string_view text, const Blanks& blanks) {
  char* out = form_.data();
  std::string_view::iterator copied = text.begin();
  const auto replace = [&](std::string_view blank, std::string_view with) {
    out = std::copy(with.begin(), with.end(), std::copy(copied, blank.begin(), out));
    copied = blank.end();
  };
  const std::string_view filler(filler_.data(), formatted_time_length);
  replace(blanks.audit_id, filler);
  replace(blanks.caller, "");
  if (!blanks.version.empty()) replace(blanks.version, filler);
  replace(blanks.received_time, filler);
  replace(blanks.stage_time, filler);
  replace(text.substr(text.size()), "");
  return {form_.data(), out};
}

const Event* EventForms::find_or_learn(std::string_view form, bool has_version, const Parse& parse) {
  const uint64_t hash = quick_hash(form);
  if (const auto found = by_hash_.find(hash); found != by_hash_.end() && known_->events[found->second].text == form) {
    return &known_->events[found->second];
  }
  if (known_text_.size() + form.size() > remembered_bytes) {
    const size_t expected = known_->events.size();
    known_ = std::make_shared<EventBatch>();
    known_->events.reserve(expected * 9 / 8);
    known_text_.clear();
    by_hash_.clear();
    held_by_ = 0;
  }
  // Also a form that is refused takes room, because parsing it may have.
  const size_t start = known_text_.size();
  known_text_ += form;
  const EventFields* fields = parse(std::string_view(known_text_).substr(start), *known_);
  if (fields == nullptr || fields->has(EventKey::request) || fields->has(EventKey::response)) return nullptr;
  for (const EventKey key : {EventKey::audit_id, EventKey::received_time, EventKey::stage_time}) {
    if (fields->text(key) != filler_) return nullptr;
  }
  if (has_version && text_of(child((*fields)[EventKey::object], "resourceVersion")) != filler_) return nullptr;
  by_hash_[hash] = known_->events.size() - 1;
  return &known_->events.back();
}

bool EventForms::add(std::string_view text, const Blanks& blanks, EventBatch& batch, const Parse& parse) {
  const auto time = parse_time(blanks.stage_time);
  const Event* form = time ? find_or_learn(form_of(text, blanks), !blanks.version.empty(), parse) : nullptr;
  if (!time || form == nullptr) return false;
  if (std::exchange(held_by_, batch.id()) != batch.id()) batch.hold(known_);

  Event& event = batch.events.emplace_back(*form);
  event.time = *time;
  event.audit_id = batch.copy(blanks.audit_id);
  event.id_key = audit_id_key(blanks.audit_id);
  if (is_write(event.verb) && !blanks.version.empty()) event.base_version = batch.copy(blanks.version);
  return true;
}

}  // namespace kw
