#include "cli/commands/commands.hpp"

namespace kw::cli {

Commands all_commands() {
  Commands commands;
  return commands;
}

}  // namespace kw::cli
