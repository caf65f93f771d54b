#include "cli/pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "cli/recorder.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace kw::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// The queue is kept short, so that it has room for the sources to work on while a commit waits for the disk.
constexpr size_t max_queued_bytes = 6 << 20;
constexpr size_t max_queued_bytes_during_commit = 28 << 20;
// Counted for each delivery on top of its text, so that tiny ones fill the queue too.
constexpr size_t delivery_overhead = 4096;
constexpr size_t max_merged_bytes = 4 << 20;

// How long a transaction stays open while deliveries keep coming, with and without a sender that waits for it.
constexpr auto urgent_commit_delay = 5ms;
constexpr Clock::duration min_bulk_commit_delay = 50ms, max_bulk_commit_delay = 2s;
// In a large database each commit rewrites many pages of the indexes, however little it adds, so a bulk load runs this
// many times as long as its last commit held up the sources. The queue hides a commit's start from them.
constexpr int work_per_commit = 6;
constexpr auto hidden_commit_time = 30ms;
// Batched deliveries that come this soon after the last ones wait for company: a block and a commit for several cost
// little more than for one.
constexpr auto gather_period = 20ms;
// A bulk load that pauses for this long is committed.
constexpr auto bulk_pause = 50ms;
// The hash chain covers events only once they are sealed.
constexpr Duration max_tail_age = 5 * one_minute;

size_t text_bytes(const Delivery& delivery) {
  size_t bytes = 0;
  for (const Event& event : delivery.batch.events) bytes += event.text.size();
  return bytes;
}

}  // namespace

class Pipeline::Thread {
 public:
  // A delivery, or a job with the promise of its end.
  struct Task {
    Delivery delivery;
    size_t bytes = 0;
    std::function<void(Recorder&, const rules::Rules&)> job;
    std::optional<std::promise<void>> finished;
  };

  explicit Thread(PipelineOptions options) : options_(std::move(options)), lock_(options_.db) {
    counters_.journal_number = recorder().writer().journal().last_number();
    anchor_.emplace(options_.db, store::Connection::Mode::read).run("PRAGMA user_version");
    published_ = counters_;
    thread_ = std::thread([this] { run(); });
  }

  ~Thread() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    has_work_.notify_one();
    thread_.join();
  }

  void push(Task task) {
    std::unique_lock lock(mutex_);
    has_room_.wait(
        lock, [this] { return queued_bytes_ < (committing_ ? max_queued_bytes_during_commit : max_queued_bytes); });
    queued_bytes_ += task.bytes;
    queue_.push_back(std::move(task));
    const bool is_due = queue_.size() == 1 || !may_gather();
    lock.unlock();
    if (is_due) has_work_.notify_one();
  }

  void run_job(std::function<void(Recorder&, const rules::Rules&)> job) {
    std::promise<void> finished;
    std::future<void> result = finished.get_future();
    push({.job = std::move(job), .finished = std::move(finished)});
    result.get();
  }

  PipelineCounters counters() const {
    const std::scoped_lock lock(mutex_);
    PipelineCounters counters = published_;
    counters.queued_bytes = queued_bytes_;
    return counters;
  }

  void set_rules(std::shared_ptr<const rules::Rules> rules) {
    const std::scoped_lock lock(mutex_);
    options_.rules = std::move(rules);
  }

  const std::string& db() const { return options_.db; }

 private:
  // A delivery in the open transaction.
  struct Uncommitted {
    std::function<void(const Receipt&)> done;
    std::shared_ptr<bool> broken;
    Receipt receipt;
  };

  void run() {
    while (true) {
      std::unique_lock lock(mutex_);
      const Clock::duration patience = uncommitted_.empty() ? Clock::duration(10s)
                                       : urgent_            ? 0s
                                                            : Clock::duration(bulk_pause);
      has_work_.wait_for(lock, patience, [this] { return !queue_.empty() || stopping_; });
      if (uncommitted_.empty()) has_work_.wait_until(lock, opened_ + gather_period, [this] { return !may_gather(); });
      const bool finished = queue_.empty() && stopping_;
      std::vector<Task> tasks = take_tasks();
      const auto rules = options_.rules;
      lock.unlock();
      has_room_.notify_all();

      if (tasks.empty()) {
        commit(finished);
      } else if (tasks.front().job) {
        commit();
        perform(tasks.front(), *rules);
      } else {
        record(tasks, *rules);
        if (Clock::now() - opened_ >= (urgent_ ? urgent_commit_delay : bulk_commit_delay_)) commit();
      }
      if (finished) return;
    }
  }

  bool may_gather() const {
    const auto is_patient = [](const Task& task) { return task.delivery.urgency == Urgency::batched; };
    return !stopping_ && !queue_.empty() && queued_bytes_ < max_merged_bytes && std::ranges::all_of(queue_, is_patient);
  }

  void set_committing(bool committing) {
    const std::scoped_lock lock(mutex_);
    committing_ = committing;
    if (committing) has_room_.notify_all();
  }

  // A job, a packed delivery, or a run of small deliveries that will share a block.
  std::vector<Task> take_tasks() {
    const auto is_small = [](const Task& task) { return !task.job && !task.delivery.packed; };
    std::vector<Task> tasks;
    size_t bytes = 0;
    while (!queue_.empty() &&
           (tasks.empty() || (is_small(tasks.back()) && is_small(queue_.front()) && bytes < max_merged_bytes))) {
      bytes += queue_.front().bytes;
      tasks.push_back(std::move(queue_.front()));
      queue_.pop_front();
    }
    queued_bytes_ -= bytes;
    return tasks;
  }

  Recorder& recorder() {
    if (!recorder_) recorder_ = std::make_unique<Recorder>(options_.db, lock_, *options_.identities);
    return *recorder_;
  }

  void record(std::vector<Task>& tasks, const rules::Rules& rules) {
    if (uncommitted_.empty()) opened_ = Clock::now();
    const size_t first = uncommitted_.size();
    std::vector<Delivery> deliveries;
    for (Task& task : tasks) {
      Delivery& delivery = task.delivery;
      if (delivery.broken && *delivery.broken) {
        if (delivery.done) delivery.done({.error = last_error_});
        continue;
      }
      urgent_ |= delivery.urgency != Urgency::bulk;
      uncommitted_.push_back({std::move(delivery.done), delivery.broken});
      deliveries.push_back(std::move(delivery));
    }
    if (deliveries.empty()) return;
    try {
      const std::vector<Receipt> receipts = recorder().record(deliveries, rules, counters_);
      for (size_t i = 0; i < receipts.size(); ++i) uncommitted_[first + i].receipt = receipts[i];
    } catch (const std::exception& error) {
      fail(error.what());
    }
  }

  void perform(Task& task, const rules::Rules& rules) {
    try {
      recorder().writer().begin();
      task.job(recorder(), rules);
      recorder().writer().commit();
      publish();
      task.finished->set_value();
    } catch (...) {
      recorder_.reset();
      task.finished->set_exception(std::current_exception());
    }
  }

  void commit(bool seal = false) {
    try {
      if (!uncommitted_.empty()) {
        set_committing(true);
        const Clock::time_point started = Clock::now();
        recorder().writer().commit();
        const Clock::duration held_up = Clock::now() - started - hidden_commit_time;
        bulk_commit_delay_ = std::clamp(work_per_commit * held_up, min_bulk_commit_delay, max_bulk_commit_delay);
        ++counters_.commits;
        counters_.healthy = true;
        publish();
        finish_uncommitted();
      }
      if (recorder_) seal_tail_older_than(seal ? 0 : max_tail_age);
    } catch (const std::exception& error) {
      fail(error.what());
    }
    set_committing(false);
  }

  void seal_tail_older_than(Duration age) {
    store::Writer& writer = recorder().writer();
    if (writer.archive_writer().tail_since() > now() - age) return;
    writer.begin();
    writer.archive_writer().seal_tail();
    writer.commit();
  }

  void publish() {
    counters_.journal_number = recorder().writer().journal().last_number();
    const std::scoped_lock lock(mutex_);
    published_ = counters_;
  }

  // Rolls back. The next delivery opens the database afresh.
  void fail(const std::string& error) {
    recorder_.reset();
    last_error_ = error;
    if (uncommitted_.empty()) return log::warning("the newest events are stored, but not yet sealed: {}", error);
    {
      const std::scoped_lock lock(mutex_);
      ++published_.failed_commits;
      published_.healthy = false;
      counters_ = published_;
    }
    for (Uncommitted& each : uncommitted_) {
      each.receipt = {.error = error};
      if (each.broken) *each.broken = true;
    }
    finish_uncommitted();
  }

  void finish_uncommitted() {
    urgent_ = false;
    for (const Uncommitted& each : std::exchange(uncommitted_, {})) {
      if (each.done) each.done(each.receipt);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable has_work_, has_room_;
  PipelineOptions options_;  // `rules` is guarded, as are the five below
  std::deque<Task> queue_;
  size_t queued_bytes_ = 0;
  bool stopping_ = false;
  bool committing_ = false;
  PipelineCounters published_;

  // The writer thread's own.
  store::WriteLock lock_;
  std::unique_ptr<Recorder> recorder_;
  // Keeps the log's shared index in place while the recorder is being replaced: on a full disk nobody could make a new
  // one, and so nobody could read. It closes first, which leaves the last checkpoint to the recorder.
  std::optional<store::Connection> anchor_;
  std::vector<Uncommitted> uncommitted_;
  Clock::time_point opened_;
  Clock::duration bulk_commit_delay_ = min_bulk_commit_delay;
  bool urgent_ = false;
  PipelineCounters counters_;
  std::string last_error_;

  std::thread thread_;
};

Pipeline::Pipeline(PipelineOptions options) : thread_(std::make_unique<Thread>(std::move(options))) {}

Pipeline::~Pipeline() = default;

void Pipeline::prepare(Delivery& delivery) {
  // Smaller ones are packed by the writer, with their neighbours in the queue.
  const size_t enough =
      delivery.urgency == Urgency::batched ? max_merged_bytes / 2 : store::ArchiveWriter::min_sealed_bytes;
  if (text_bytes(delivery) < enough) return;
  delivery.packed = std::make_shared<const PackedBlock>(store::pack_block(delivery.batch.events));
}

void Pipeline::enqueue(Delivery delivery) {
  const size_t bytes = text_bytes(delivery) + delivery_overhead;
  thread_->push({std::move(delivery), bytes});
}

std::optional<std::string> Pipeline::position(const std::string& source) {
  return store::Reader(thread_->db()).position(source);
}

PipelineCounters Pipeline::counters() const { return thread_->counters(); }

void Pipeline::set_rules(std::shared_ptr<const rules::Rules> rules) { thread_->set_rules(std::move(rules)); }

void Pipeline::write(const std::function<void(store::Writer&)>& job) {
  thread_->run_job([&](Recorder& recorder, const rules::Rules&) { job(recorder.writer()); });
}

void Pipeline::reanalyze() {
  thread_->run_job([](Recorder& recorder, const rules::Rules& rules) { recorder.reanalyze(rules); });
}

int64_t Pipeline::prune(const store::Retention& retention) {
  int64_t events = 0;
  thread_->run_job([&](Recorder& recorder, const rules::Rules&) { events = recorder.prune(retention); });
  return events;
}

std::string redaction_key(const std::string& db) { return read_or_create_secret(db + ".key"); }

}  // namespace kw::cli
