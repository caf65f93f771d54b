#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/row.hpp"
#include "store/query/filter.hpp"
#include "store/sql.hpp"

// Finds and counts edits. Each `visit` that returns false stops its search.
namespace kw::store {

// A cursor's key, and a position, is a row's id.
void for_each_edit(Connection& db, const Filter& filter, const Window& window,
                   const std::function<bool(const Row&)>& visit);
RowId last_row_id(Connection& db);

// The edits and baselines of one object in [since, until], newest first.
void for_each_row_of(Connection& db, ObjectId object, Time since, Time until, const Window& window,
                     const std::function<bool(const Row&)>& visit);

// As little of an edit as counting takes.
struct EditMark {
  Time time = 0;
  Origin origin = Origin::controller;
  ActorId actor = 0;
  ObjectId object = 0;
};

// In no particular order, at the speed of a table scan.
void for_each_edit_mark(Connection& db, const Filter& filter, const std::function<void(const EditMark&)>& visit);

struct UnevaluatedCount {
  std::string rule;
  int64_t count = 0;
  int64_t errors = 0;  // those of `count` in which the rule itself failed
  std::string reason;  // of one of them
};

// The rules that could not answer on the requests in scope, most often first. Looks at no more than `limit` verdicts.
// The filter's severities do not apply: a verdict that was not reached has none.
std::vector<UnevaluatedCount> count_unevaluated(Connection& db, const Filter& filter, int64_t limit);
std::vector<UnevaluatedCount> unevaluated_of(Connection& db, RowId row);

}  // namespace kw::store
