#pragma once

#include <string>

#include "cli/command.hpp"

// Output for commands that give a report for people, and the same as data.
namespace kw::cli {

// -o text|json|jsonl|yaml
Option report_format_option();

// Prints `results` in the format asked for, each through `print_text` if that is text. Throws Error for a bad format.
void print_results(const Arguments& arguments, const List& results, void (*print_text)(const Value&));

// The `object` of a record, as "eksa-system/hardware.tinkerbell.org/node-1", safe for a terminal.
std::string object_label(const Value& object);

// A string or number of a record, safe for a terminal.
std::string shown(const Value& value);

}  // namespace kw::cli
