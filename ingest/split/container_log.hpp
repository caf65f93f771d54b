#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Container runtimes cut long lines into pieces of 16 KiB, each on a line of their own log.
namespace kw::ingest {

// Follows the lines of a CRI or Docker log to see where a run of pieces ends.
class PieceTracker {
 public:
  // Returns false for a line in neither format.
  bool add(std::string_view line);
  bool is_open() const { return open_[0] || open_[1]; }

 private:
  bool open_[2] = {};  // stdout, stderr
};

// The lines that the runtime would have written had it cut none.
std::vector<std::string> join_pieces(std::string_view lines);

}  // namespace kw::ingest
