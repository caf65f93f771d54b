#pragma once

#include "cli/command.hpp"

// Each file in this folder adds its commands through one function, declared here.
namespace kw::cli {

void add_ingest_command(Commands& commands);
void add_list_commands(Commands& commands);
void add_maintenance_commands(Commands& commands);
void add_forensics_commands(Commands& commands);
void add_rules_commands(Commands& commands);
void add_policy_commands(Commands& commands);
void add_preflight_command(Commands& commands);
void add_report_commands(Commands& commands);
void add_triage_commands(Commands& commands);
void add_serve_command(Commands& commands);
void add_forward_command(Commands& commands);
void add_setup_command(Commands& commands);
void add_completion_command(Commands& commands);

}  // namespace kw::cli
