#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/query/backend.hpp"
#include "api/query/parameters.hpp"
#include "core/value.hpp"

// The one query layer. The command line and the HTTP routes both ask it; api/openapi.yaml gives the answers' shapes.
namespace kw::api {

class Session;

// An item of a list: a record, or the text of a stored event.
struct Item {
  Value record;
  std::string text;

  Value value() const;
  std::string json() const;
};

// Takes a list's next item. After it returns false the list ends, with a token to continue it.
using Emit = std::function<bool(const Item&)>;

struct Query {
  std::string_view name;  // its path under /api/v1/; a last part in braces is a parameter
  std::vector<std::string_view> parameters;
  // A list emits its items and returns its metadata. Any other query returns its answer.
  bool is_list = true;
  std::function<Value(Session&, const Parameters&, const Emit&)> answer;

  // Checks the parameters, and answers from a new session.
  Value run(Backend backend, const Parameters& given, const Emit& emit) const;
};

const std::vector<Query>& all_queries();
const Query& query_named(std::string_view name);

}  // namespace kw::api
