#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/history/history.hpp"

namespace kw::analyzers {

// Who set a field.
struct Setter {
  std::optional<Row> row;  // empty if that write is not in the log
  std::string manager;     // "" if nobody is known to have set it
  Time searched_back_to = earliest_time;
};

// Finds who last set the fields of the state that one row met. Each earlier revision is opened once, however many
// fields are asked about.
class Setters {
 public:
  Setters(History& history, const Row& row);

  Setter of(std::string_view pointer);

 private:
  using Paths = std::vector<std::string>;  // sorted

  struct Opened {
    bool changes_known = false;
    Paths set, set_unseen;  // by this write, and by those that the log missed before it
    std::string manager;
    Value applied;  // the object that a server-side apply left
  };
  struct Earlier {
    Row row;
    std::optional<Opened> opened;
  };

  // Counting back from 0; null past the first.
  Earlier* earlier(size_t steps);
  const Opened& open(Earlier& earlier);

  History& history_;
  Row row_;
  State met_;
  std::deque<Earlier> earlier_;
};

}  // namespace kw::analyzers
