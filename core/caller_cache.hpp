#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/event.hpp"
#include "core/event_fields.hpp"

namespace kw {

// Gives events with the same caller one instance of it, which is built once. One thread at a time.
// Each result is kept alive by `batch`.
class CallerCache {
 public:
  const Caller* from_fields(const EventFields& fields, std::string_view cluster, EventBatch& batch);

  // `members` is the text of some members of an object. Null unless that is valid JSON, and all of it about the caller.
  const Caller* from_text(std::string_view members, std::string_view cluster, EventBatch& batch);

 private:
  struct Known {
    std::string spelling;
    std::shared_ptr<const Caller> caller;
    uint64_t held_by = 0;  // the batch that last took a reference
  };

  template <class Build>
  const Caller* find_or_build(std::string_view spelling, std::string_view cluster, EventBatch& batch, Build build);

  absl::flat_hash_map<uint64_t, Known> callers_;  // by hash of spelling and cluster
  std::string buffer_;
  simdjson::dom::parser parser_;
};

}  // namespace kw
