#pragma once

#include <string>
#include <thread>

#include "cli/alerts/notice.hpp"
#include "cli/pipeline.hpp"
#include "cli/serve/metrics.hpp"

namespace kw::alerts {

// Sends one receiver its alerts at least once, on a thread of its own. The violations journal is the queue, and all
// that is stored here is how far the receiver has got, so a slow one costs ingest nothing.
class Outbox {
 public:
  // A receiver that the database does not know yet starts at the journal's end. Throws Error.
  Outbox(Receiver receiver, std::string db, cli::Pipeline& pipeline, cli::Metrics& metrics);

 private:
  // The journal is walked twice, so that an alert that is held keeps no other waiting.
  struct Cursor {
    bool held = false;
    int64_t number = 0;             // of the last entry dealt with
    Time next_due = earliest_time;  // of the entry that stopped the walk
  };

  void run();
  bool has_work() const;
  bool advance(Cursor& cursor, Time horizon);
  std::vector<Notice> read_page(Cursor& cursor, Time horizon) const;
  bool deliver(const Group& group);
  void save();
  bool sleep(Duration time);  // false once it should stop

  const Receiver receiver_;
  const std::string db_;
  const std::string position_name_ = "alerts:" + receiver_.name;
  cli::Pipeline& pipeline_;
  prometheus::Counter &sent_, &failures_, &dropped_;
  prometheus::Gauge& delay_;

  Cursor prompt_;
  Cursor held_{.held = true};
  std::stop_token stop_;
  std::jthread thread_;
};

}  // namespace kw::alerts
