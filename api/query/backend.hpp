#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/time.hpp"

namespace kw::analyzers {
class Identities;
}
namespace kw::rules {
class RuleSet;
}

namespace kw::api {

// What queries are answered from.
struct Backend {
  std::string db;
  std::shared_ptr<const analyzers::Identities> identities;
  // The rules in force, for their descriptions and advice. Called from any thread, and only when those are needed.
  std::function<std::shared_ptr<const rules::RuleSet>()> rules;
  Duration time_limit = 30 * one_second;  // for one query; 0 is none
};

}  // namespace kw::api
