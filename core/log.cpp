#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <map>
#include <mutex>

#include "core/json.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace kw::log {
namespace {

constexpr Duration repeat_window = one_minute;
constexpr int repeats_per_window = 10;

struct Repeats {
  Time window_start = 0;
  int count = 0;
};

struct State {
  State() { logger.set_pattern("%v"); }

  std::mutex mutex;
  spdlog::logger logger{"kubewitness", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  Style style = Style::plain;
  std::map<const char*, Repeats> repeats;  // by the address of the format string
};

State& state() {
  static State instance;
  return instance;
}

}  // namespace

void set_style(Style style) {
  const std::scoped_lock lock(state().mutex);
  state().style = style;
  const char* pattern = style == Style::json   ? R"({"time":"%Y-%m-%dT%T.%fZ","level":"%l","message":%v})"
                        : style == Style::text ? "%Y-%m-%dT%T.%eZ %l %v"
                                               : "%v";
  state().logger.set_pattern(pattern, spdlog::pattern_time_type::utc);
}

void write(Level level, fmt::string_view format, fmt::format_args args) {
  std::string message = fmt::vformat(format, args);
  const std::scoped_lock lock(state().mutex);
  if (level != Level::info) {
    Repeats& repeats = state().repeats[format.data()];
    if (now() - repeats.window_start > repeat_window) {
      const int dropped = repeats.count - repeats_per_window;
      if (dropped > 0) message += fmt::format(" (and {} like it, not shown)", dropped);
      repeats = {now(), 0};
    }
    if (++repeats.count > repeats_per_window) return;
  }
  message = state().style == Style::json ? to_json(message) : printable(message);
  if (state().style == Style::plain && level != Level::info) {
    message.insert(0, level == Level::error ? "error: " : "warning: ");
  }
  constexpr spdlog::level::level_enum levels[] = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  state().logger.log(levels[static_cast<int>(level)], spdlog::string_view_t(message));
}

}  // namespace kw::log
