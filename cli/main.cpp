#include <malloc.h>

#include "cli/command.hpp"

int main(int argc, char** argv) {
  // Each delivery and block frees a megabyte or so. Handing that back to the system costs more than reading it did.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  return kw::cli::run_command_line(kw::cli::all_commands(), argc, argv);
}
