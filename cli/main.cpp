#include "cli/command.hpp"

int main(int argc, char** argv) { return kw::cli::run_command_line(kw::cli::all_commands(), argc, argv); }
