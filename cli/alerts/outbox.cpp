#include "cli/alerts/outbox.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/json.hpp"
#include "core/log.hpp"
#include "store/writer.hpp"

namespace kw::alerts {
namespace {

constexpr int64_t page_size = 1000;
constexpr Duration poll_period = one_second / 10;
constexpr Duration longest_pause = one_minute;
// A message that the receiver calls malformed this often is given up, or it would hold back all later ones.
constexpr int max_rejections = 5;

}  // namespace

Outbox::Outbox(Receiver receiver, std::string db, cli::Pipeline& pipeline, cli::Metrics& metrics)
    : receiver_(std::move(receiver)),
      db_(std::move(db)),
      pipeline_(pipeline),
      sent_(metrics.alerts_sent.Add({{"receiver", receiver_.name}})),
      failures_(metrics.alert_failures.Add({{"receiver", receiver_.name}})),
      dropped_(metrics.alerts_dropped.Add({{"receiver", receiver_.name}})),
      delay_(metrics.alert_delay.Add({{"receiver", receiver_.name}})) {
  if (const std::optional<std::string> stored = pipeline_.position(position_name_)) {
    const Value position = parse_json(*stored);
    prompt_.number = position["prompt"].as_int();
    held_.number = position["held"].as_int();
  } else {
    prompt_.number = held_.number = pipeline_.counters().journal_number;
    save();
  }
  thread_ = std::jthread([this](std::stop_token stop) {
    stop_ = std::move(stop);
    run();
  });
}

void Outbox::run() {
  while (sleep(poll_period)) {
    if (!has_work() || !sleep(receiver_.group_wait)) continue;
    try {
      const Time horizon = now();
      // Once this returns, every entry recorded before the horizon can be read.
      pipeline_.write([](store::Writer&) {});
      // Held alerts go first: their resolutions are among the others.
      for (Cursor* cursor : {&held_, &prompt_}) {
        while (advance(*cursor, horizon)) continue;
      }
    } catch (const std::exception& error) {
      log::error("alerts for {}: {}", receiver_.name, error.what());
      sleep(one_second);
    }
  }
}

bool Outbox::has_work() const {
  const int64_t last = pipeline_.counters().journal_number;
  return prompt_.number < last || (held_.number < last && held_.next_due <= now());
}

// Deals with one page of the journal. Returns whether to go on.
bool Outbox::advance(Cursor& cursor, Time horizon) {
  Cursor moved = cursor;
  const std::vector<Notice> notices = read_page(moved, horizon);
  if (stop_.stop_requested() ||
      !std::ranges::all_of(group(notices), [this](const Group& one) { return deliver(one); })) {
    return false;
  }
  const int64_t before = std::exchange(cursor, moved).number;
  // Walking past entries that give no notice can be repeated after a restart, so that is stored only now and then.
  if (!notices.empty() || before / page_size < cursor.number / page_size) save();
  return before < cursor.number;
}

std::vector<Notice> Outbox::read_page(Cursor& cursor, Time horizon) const {
  store::Reader reader(db_);
  std::vector<Notice> page;
  for (const store::JournalEntry& entry : store::journal_after(reader.db(), cursor.number, page_size)) {
    const std::vector<Notice> notices = notices_of(store::journal_of(reader.db(), entry.violation), receiver_);
    const auto notice = std::ranges::find(notices, entry.number, &Notice::number);
    if (notice != notices.end() && notice->held == cursor.held) {
      cursor.next_due = notice->due;
      if (notice->due > horizon) break;
      // It has been raised again since, and that alert may overtake this resolution.
      const bool is_stale = notice->resolved && std::next(notice) != notices.end() && std::next(notice)->due <= horizon;
      if (!is_stale) page.push_back(*notice);
    }
    cursor.number = entry.number;
  }
  return page;
}

// Returns false if it had to stop first.
bool Outbox::deliver(const Group& group) {
  const Time start = now();
  const auto count = static_cast<double>(group.violations.size());
  int rejections = 0;
  for (Duration pause = one_second / 2; rejections < max_rejections; pause = std::min(2 * pause, longest_pause)) {
    try {
      if (stop_.stop_requested()) return false;
      receiver_.send(group);
      sent_.Increment(count);
      delay_.Set(0);
      return true;
    } catch (const std::exception& error) {
      rejections += dynamic_cast<const Rejected*>(&error) != nullptr ? 1 : 0;
      log::warning("cannot send alerts to {}: {}", receiver_.name, error.what());
    }
    failures_.Increment();
    delay_.Set(static_cast<double>(now() - start) / one_second);
    if (rejections < max_rejections) sleep(pause);
  }
  log::error("gave up {} alerts that {} keeps refusing", group.violations.size(), receiver_.name);
  dropped_.Increment(count);
  delay_.Set(0);
  return true;
}

void Outbox::save() {
  const std::string position = to_json(Value::map({{"prompt", prompt_.number}, {"held", held_.number}}));
  pipeline_.write([&](store::Writer& writer) { writer.add_notes({.positions = {{position_name_, position}}}); });
}

bool Outbox::sleep(Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop_, std::chrono::microseconds(time), [] { return false; });
  return !stop_.stop_requested();
}

}  // namespace kw::alerts
