#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/value.hpp"

// Commands are described as data, so that only command_line.cpp compiles the argument parser.
namespace kw::cli {

constexpr int exit_ok = 0;
constexpr int exit_findings = 1;
constexpr int exit_error = 2;

struct Option {
  enum class Takes : uint8_t { nothing, one, many };

  std::string names;  // "-n,--namespace"; without a dash, a positional argument such as "PATH"
  std::string help;
  Takes takes = Takes::one;
  std::string fallback;
  bool required = false;
};

// A parsed command line. Options go by their last name, without dashes: "namespace", "PATH".
// Every command has "db" and "config".
struct Arguments {
  std::map<std::string, std::vector<std::string>> values;
  Value config;  // the --config file, or null

  bool has(const std::string& name) const { return !all(name).empty(); }
  std::string text(const std::string& name) const { return has(name) ? all(name).back() : ""; }
  const std::vector<std::string>& all(const std::string& name) const { return values.at(name); }
  // A whole number from 0 up. Throws Error naming the option.
  int64_t number(const std::string& name) const;
};

struct Command {
  std::string name;  // "ingest", or "rules test" for one in a group
  std::string summary;
  std::vector<Option> options;
  // Returns the exit code. An exception becomes one line on stderr and exit_error.
  std::function<int(const Arguments&)> run;
};

// Its own, and those that every command has.
std::vector<Option> options_of(const Command& command);

using Commands = std::vector<Command>;

// Every command, in the order that help lists them.
Commands all_commands();

int run_command_line(const Commands& commands, int argc, const char* const* argv);

}  // namespace kw::cli
