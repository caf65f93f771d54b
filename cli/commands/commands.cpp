#include "cli/commands/commands.hpp"

namespace kw::cli {

Commands all_commands() {
  Commands commands;
  add_ingest_command(commands);
  add_list_commands(commands);
  add_forensics_commands(commands);
  add_rules_commands(commands);
  add_policy_commands(commands);
  add_preflight_command(commands);
  add_report_commands(commands);
  add_triage_commands(commands);
  add_maintenance_commands(commands);
  add_serve_command(commands);
  add_forward_command(commands);
  add_setup_command(commands);
  add_completion_command(commands);
  return commands;
}

}  // namespace kw::cli
