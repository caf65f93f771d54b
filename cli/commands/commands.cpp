#include "cli/commands/commands.hpp"

namespace kw::cli {

Commands all_commands() {
  Commands commands;
  add_ingest_command(commands);
  add_rules_commands(commands);
  return commands;
}

}  // namespace kw::cli
