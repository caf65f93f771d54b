#pragma once

#include <string>

#include "api/render/list_printer.hpp"
#include "cli/command.hpp"

// Output for commands whose results are each a small report: prose for people, or the same as data.
namespace kw::cli {

class CheckOutput {
 public:
  static Option option();
  // Throws Error for a bad format, so make it before the work.
  explicit CheckOutput(const Arguments& arguments);

  void print(const List& results, void (*print_text)(const Value&)) const;

 private:
  api::Format format_;
};

// A string or number of a record, safe for a terminal.
std::string shown(const Value& value);

}  // namespace kw::cli
