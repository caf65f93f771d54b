#include "ingest/split/container_log.hpp"

#include <absl/strings/str_split.h>

#include "core/bytes.hpp"

namespace kw::ingest {
namespace {

struct Piece {
  std::string_view before, text, after;  // together, the line
  bool on_stderr = false;
  bool is_docker = false;
  bool ends_line = false;
};

// 2027-01-02T14:38:30.123456789Z stdout P text
std::optional<Piece> cri_piece(std::string_view line) {
  if (line.size() < 20 || line[10] != 'T') return std::nullopt;
  const size_t space = line.find(' ');
  if (space == std::string_view::npos) return std::nullopt;
  const std::string_view tag = line.substr(space, 10);
  if (tag.size() < 9 || (!tag.starts_with(" stdout ") && !tag.starts_with(" stderr "))) return std::nullopt;
  return Piece{.before = line.substr(0, space + tag.size()),
               .text = line.substr(space + tag.size()),
               .on_stderr = tag[4] == 'e',
               .ends_line = tag[8] != 'P'};
}

// {"log":"text\n","stream":"stdout","time":"..."}
std::optional<Piece> docker_piece(std::string_view line) {
  constexpr std::string_view start = R"({"log":)";
  if (!line.starts_with(start)) return std::nullopt;
  const size_t stream = line.rfind(R"("stream":)");
  if (stream == std::string_view::npos) return std::nullopt;
  const size_t open = line.find_first_not_of(' ', start.size());
  const size_t close = line.find_last_not_of(", ", stream - 1);
  if (close <= open || line[open] != '"' || line[close] != '"') return std::nullopt;
  const std::string_view text = line.substr(open + 1, close - open - 1);
  const size_t backslashes = text.size() - (text.substr(0, text.size() - 1).find_last_not_of('\\') + 1) - 1;
  return Piece{.before = line.substr(0, open + 1),
               .text = text,
               .after = line.substr(close),
               .on_stderr = contains(line.substr(stream), "stderr"),
               .is_docker = true,
               .ends_line = text.ends_with('n') && backslashes % 2 == 1};
}

std::optional<Piece> read_piece(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line.starts_with('{') ? docker_piece(line) : cri_piece(line);
}

// Shippers write Docker's format without the final newline, so there only JSON that is cut short starts a run.
bool starts_run(const Piece& piece) {
  if (!piece.is_docker) return true;
  if (!piece.text.starts_with('{')) return false;
  const std::string_view text = piece.text;
  const bool has_time = contains(text, "stageTimestamp") || contains(text, R"(\"timestamp\")");
  return !text.ends_with('}') || (!has_time && contains(text, "auditID"));
}

}  // namespace

bool PieceTracker::add(std::string_view line) {
  const auto piece = read_piece(line);
  if (!piece) return false;
  bool& open = open_[piece->on_stderr];
  open = !piece->ends_line && (open || starts_run(*piece));
  return true;
}

std::vector<std::string> join_pieces(std::string_view lines) {
  std::vector<std::string> joined;
  std::vector<Piece> runs[2];
  const auto close = [&](std::vector<Piece>& run) {
    std::string& line = joined.emplace_back(run.back().before);
    for (const Piece& piece : run) line += piece.text;
    line += run.back().after;
    run.clear();
  };
  for (const absl::string_view line : absl::StrSplit(absl::string_view(lines.data(), lines.size()), '\n')) {
    const auto piece = read_piece({line.data(), line.size()});
    if (!piece) continue;
    std::vector<Piece>& run = runs[piece->on_stderr];
    run.push_back(*piece);
    if (piece->ends_line || !starts_run(run.front())) close(run);
  }
  for (std::vector<Piece>& run : runs) {
    if (!run.empty() && !run.front().is_docker) close(run);
    // A Docker run that never ends was no run, but one damaged line and its neighbours.
    for (const Piece& piece : run) joined.emplace_back(piece.before).append(piece.text).append(piece.after);
  }
  return joined;
}

}  // namespace kw::ingest
