#include "core/caller_cache.hpp"

#include <cstring>
#include <utility>

#include "core/hash.hpp"
#include "core/json.hpp"

namespace kw {
namespace {

constexpr size_t max_remembered_callers = 4096;

// An unambiguous spelling of a caller's fields that is far cheaper than building Caller::key, and is never JSON.
class Signature {
 public:
  explicit Signature(std::string& buffer) : buffer_(buffer) {}

  std::string_view view() const { return {buffer_.data(), size_}; }

  void add(std::string_view text, char tag = 's') {
    const auto length = static_cast<uint32_t>(text.size());
    if (buffer_.size() < size_ + length + 5) buffer_.resize(2 * (size_ + length + 5));
    buffer_[size_] = tag;
    std::memcpy(&buffer_[size_ + 1], &length, 4);
    text.copy(&buffer_[size_] + 5, length);
    size_ += length + 5;
  }

  void add_json(element value) {
    if (value.is_string()) return add(text_of(value));
    if (!value.is_object() && !value.is_array()) return add(simdjson::minify(value), 'j');
    add("", value.is_object() ? '{' : '[');
    for_each_member(value, [this](std::string_view key, element member) {
      add(key);
      add_json(member);
    });
    for_each_item(value, [this](element item) { add_json(item); });
    add("", ')');
  }

 private:
  std::string& buffer_;
  size_t size_ = 0;
};

std::string_view address_of(const EventFields& fields) {
  std::string_view last;
  for_each_item(fields[EventKey::addresses], [&](element item) { last = text_of(item); });
  return last;
}

std::shared_ptr<const Caller> build_caller(const EventFields& fields, std::string_view cluster) {
  const auto user_of = [](const Field& field) { return field && field->is_object() ? to_value(*field) : Value(); };
  return make_caller({.cluster = std::string(cluster),
                      .user = user_of(fields[EventKey::user]),
                      .impersonated = user_of(fields[EventKey::impersonated]),
                      .agent = std::string(fields.text(EventKey::agent)),
                      .address = std::string(address_of(fields))});
}

}  // namespace

template <class Build>
const Caller* CallerCache::find_or_build(std::string_view spelling, std::string_view cluster, EventBatch& batch,
                                         Build build) {
  const uint64_t hash = quick_hash(spelling) + quick_hash(cluster);
  auto found = callers_.find(hash);
  if (found == callers_.end() || found->second.spelling != spelling || found->second.caller->cluster != cluster) {
    std::shared_ptr<const Caller> caller = build();
    if (!caller) return nullptr;
    if (callers_.size() == max_remembered_callers) callers_.clear();
    found = callers_.insert_or_assign(hash, Known{std::string(spelling), std::move(caller)}).first;
  }
  Known& known = found->second;
  if (std::exchange(known.held_by, batch.id()) != batch.id()) batch.hold(known.caller);
  return known.caller.get();
}

const Caller* CallerCache::from_fields(const EventFields& fields, std::string_view cluster, EventBatch& batch) {
  Signature signature(buffer_);
  signature.add(address_of(fields));
  signature.add(fields.text(EventKey::agent));
  for (const Field& user : {fields[EventKey::user], fields[EventKey::impersonated]}) {
    user ? signature.add_json(*user) : signature.add("", '-');
  }
  return find_or_build(signature.view(), cluster, batch, [&] { return build_caller(fields, cluster); });
}

const Caller* CallerCache::from_text(std::string_view members, std::string_view cluster, EventBatch& batch) {
  return find_or_build(members, cluster, batch, [&]() -> std::shared_ptr<const Caller> {
    element root;
    if (parser_.parse(buffer_.assign("{").append(members).append("}")).get(root) != simdjson::SUCCESS) return nullptr;
    const EventFields fields(root);
    return (fields.keys() & ~caller_keys) == 0 ? build_caller(fields, cluster) : nullptr;
  });
}

}  // namespace kw
