#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/match.hpp"

// What a report counts, and the controls that it maps that to. The data is in topics.yaml and frameworks/.
namespace kw::api {

// A kind of request that a report counts.
struct Topic {
  struct CallerTest {
    std::string attribute, pattern;
  };

  std::string id, title, description;
  bool headline = false;  // it is in every report
  rules::Match match;
  std::vector<CallerTest> callers;  // any one of them, if there are some
  std::string limited_by;           // what the log may lack, so that finding nothing says nothing
};

struct Control {
  std::string id, title, support, note;
  std::vector<std::string> topics, facts;
  std::string field;  // if set, only violations at a field of this name count
};

struct Framework {
  std::string id, title, edition;
  std::vector<Topic> topics;  // the headline ones, its own, and its controls'
  std::vector<Control> controls;

  // {"id", "title", "edition"}
  Value record() const;
};

const std::vector<Framework>& built_in_frameworks();

// Throws StatusError listing the choices.
const Framework& framework_named(std::string_view id);

// Throws Error naming the file, line and column.
Framework parse_framework(std::string_view text, const std::string& source);

}  // namespace kw::api
