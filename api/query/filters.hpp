#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/query/parameters.hpp"
#include "api/query/session.hpp"
#include "store/query/filter.hpp"

namespace kw::api {

// The names that `parse_filter` reads.
std::vector<std::string_view> filter_parameters();
store::Filter parse_filter(Session& session, const Parameters& parameters);

// `path`, `from` and `to`: asks for a change at or below a JSON Pointer, from or to a value.
class ChangeFilter {
 public:
  explicit ChangeFilter(const Parameters& parameters);

  bool is_set() const { return !path_.empty() || from_ || to_; }
  // `changes` is that of a record.
  bool allows(const Value& changes) const;

 private:
  bool allows_change(const Value& change) const;

  std::string path_;
  std::optional<std::string> from_, to_;
};

}  // namespace kw::api
