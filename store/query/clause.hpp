#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/query/filter.hpp"
#include "store/sql.hpp"

namespace kw::store {

// A piece of SQL with the values of its parameters. Users' text only ever travels as a value.
struct Clause {
  Clause(std::string text = "", List bound = {}) : sql(std::move(text)), values(std::move(bound)) {}
  Clause(const char* text) : sql(text) {}

  Clause& operator+=(const Clause& more);
  friend Clause operator+(Clause left, const Clause& right) { return left += right; }

  Query run(Connection& db) const;

  std::string sql;
  List values;
};

// Each is true where there are no choices.
Clause either(const std::vector<Clause>& choices);
Clause matches(std::string_view column, const Patterns& patterns);

template <class Enum>
Clause is_among(std::string_view column, const std::vector<Enum>& choices) {
  std::vector<Clause> tests;
  tests.reserve(choices.size());
  for (const Enum choice : choices) tests.emplace_back(fmt::format("{} = {}", column, static_cast<int>(choice)));
  return either(tests);
}

// The filter's conditions on the tables `objects`, `actors` and `standing`. The violations of missed writes are left
// out: they are filed under the next write, which did not cause them.
Clause object_conditions(const Filter& filter);
Clause actor_conditions(const Filter& filter);
Clause violation_conditions(const Filter& filter);

}  // namespace kw::store
