#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/row.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

// Finds the violations that stand.
namespace kw::store {

struct Violation {
  int64_t number = 0;  // of its entry in the journal
  RowId row = 0;       // pruning may have removed that row
  Time time = 0;
  Value record;
};

// A cursor's key is a violation's id, and a position is a journal number. Stops when `visit` returns false.
void for_each_violation(Connection& db, const Filter& filter, const Window& window,
                        const std::function<bool(const Violation&)>& visit);
int64_t last_journal_number(Connection& db);

std::optional<Violation> find_violation(Connection& db, std::string_view id);
std::vector<Violation> violations_of_row(Connection& db, RowId row);
// Oldest first.
std::vector<Violation> violations_of_object(Connection& db, ObjectId object);

// The place that a record names. The views last as long as the record.
Place place_of(const Value& record);

}  // namespace kw::store
