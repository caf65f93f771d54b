#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace kw::cli {
namespace {

constexpr Duration redraw_interval = one_second / 10;
constexpr uint64_t bar_width = 24;
constexpr std::string_view clear_line = "\r\x1b[K";

}  // namespace

std::string format_bytes(uint64_t bytes) {
  constexpr std::array units = {"B", "kB", "MB", "GB", "TB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1000 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units.at(unit));
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (drawn_) fmt::print(stderr, "{}", clear_line);
}

void ProgressBar::show(const ingest::Progress& progress) {
  if (!on_terminal_ || now() - last_drawn_ < redraw_interval) return;
  last_drawn_ = now();
  drawn_ = true;
  std::string bar;
  if (progress.bytes_total > 0) {
    const uint64_t percent = std::min<uint64_t>(100, progress.bytes_read * 100 / progress.bytes_total);
    bar = fmt::format("[{:<{}}] {:3}%  ", std::string(percent * bar_width / 100, '='), bar_width, percent);
  }
  fmt::print(stderr, "{}{}{}  {} events  {}/s", clear_line, bar, format_bytes(progress.bytes_read), progress.events,
             progress.events * one_second / (last_drawn_ - started_));
}

}  // namespace kw::cli
