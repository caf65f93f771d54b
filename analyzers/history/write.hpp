#pragma once

#include <optional>
#include <string>

#include "core/row.hpp"
#include "core/value.hpp"

namespace kw::analyzers {

// A write request with its bodies.
class Write {
 public:
  Write(Row row, Value event);

  const Row& row() const { return row_; }
  const std::string& manager() const { return manager_; }
  bool is_apply() const;

  // The object in the response, where there is one.
  std::optional<Value> result() const;

  // What the request makes of `old` (null for a create), before defaults and admission. Where the patch's type is
  // in doubt, the reading nearest to the result. Empty if the log does not show the request.
  std::optional<Value> replay(const Value& old) const;

 private:
  std::optional<Value> replay_patch(const Value& old) const;
  std::optional<Value> replay_scale(const Value& old) const;
  const Value& request() const { return event_["requestObject"]; }

  Row row_;
  Value event_;
  std::string manager_;
  bool forced_;
};

}  // namespace kw::analyzers
