#include "ingest/files.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "ingest/limits.hpp"
#include "ingest/ordered_writer.hpp"
#include "ingest/record_reader.hpp"
#include "ingest/stream/file_source.hpp"

namespace kw::ingest {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int max_workers = 8;
// Each job becomes a block, and larger ones compress better. Many workers get smaller jobs, to bound memory.
constexpr size_t bytes_for_all_jobs = 4 * delivery_bytes;
// Bounds a job's memory where records are tiny.
constexpr size_t max_job_records = 50'000;
// How long events from a slow pipe wait for company.
constexpr auto max_wait = std::chrono::milliseconds(400);

int worker_count() {
  cpu_set_t usable;
  return sched_getaffinity(0, sizeof usable, &usable) == 0 ? std::clamp(CPU_COUNT(&usable), 1, max_workers) : 1;
}

struct File {
  InputFile input;
  size_t argument = 0;  // which of the given paths it belongs to
};

// The records of one file in a job.
struct Segment {
  const File* file = nullptr;
  size_t first_record = 0;
  size_t end_record = 0;
  bool is_prose = false;
  std::string error;        // why the file ends early
  std::string unsupported;  // what the file is, if it is not read at all
};

// What one worker turns into a delivery.
struct Job {
  uint64_t turn = 0;
  Chunk chunk;
  std::vector<Segment> segments;
  uint64_t bytes_read = 0;  // by all jobs up to this one
  bool urgent = false;
};

// Reads and splits the files, one after the other. One thread at a time.
class JobMaker {
 public:
  explicit JobMaker(std::span<const File> files) : files_(files) {}

  bool is_done() const { return next_file_ == files_.size() && !plain_; }

  Job next() {
    Job job{.turn = turns_++};
    job.chunk.records.reserve(job_bytes_ / 1024);
    const auto deadline = Clock::now() + max_wait;
    while (!is_done() && job.chunk.bytes < job_bytes_ && job.chunk.records.size() < max_job_records) {
      read_some(job);
      job.urgent = is_done() || (!file_->input.size && Clock::now() > deadline);
      if (job.urgent) break;
    }
    splitter_.seal();
    job.bytes_read = bytes_of_closed_ + (raw_ ? raw_->bytes_read() : 0);
    return job;
  }

 private:
  void read_some(Job& job) {
    if (!plain_) file_ = &files_[next_file_++];
    if (job.segments.empty() || job.segments.back().file != file_) {
      job.segments.push_back({.file = file_, .first_record = job.chunk.records.size()});
    }
    Segment& segment = job.segments.back();
    const size_t known_records = job.chunk.records.size();
    bool ended = true;
    try {
      if (!plain_) open();
      splitter_.commit(plain_->read(splitter_.space()), job.chunk);
      ended = plain_->ended();
    } catch (const UnsupportedFormat& format) {
      segment.unsupported = format.what();
    } catch (const InputError& error) {
      segment.error = error.what();
    }
    if (ended) close(job.chunk);
    is_prose_ = is_prose_ && std::all_of(job.chunk.records.begin() + known_records, job.chunk.records.end(), is_prose);
    segment.is_prose = is_prose_;
    segment.end_record = job.chunk.records.size();
  }

  static bool is_prose(const Record& record) {
    return record.form == Record::Form::text && !record.text.contains("{\"");
  }

  void open() {
    is_prose_ = true;
    raw_.emplace(file_->input.path);
    plain_ = plain_text(*raw_);
  }

  void close(Chunk& chunk) {
    splitter_.finish(chunk);
    bytes_of_closed_ += file_->input.size.value_or(raw_ ? raw_->bytes_read() : 0);
    plain_.reset();
    raw_.reset();
  }

  const size_t job_bytes_ = std::clamp(bytes_for_all_jobs / worker_count(), delivery_bytes, 2 * delivery_bytes);
  std::span<const File> files_;
  size_t next_file_ = 0;
  const File* file_ = nullptr;
  std::optional<FileSource> raw_;
  std::unique_ptr<Source> plain_;
  Splitter splitter_;
  bool is_prose_ = true;
  uint64_t bytes_of_closed_ = 0;
  uint64_t turns_ = 0;
};

std::vector<File> list_all(const std::vector<std::string>& paths) {
  std::vector<File> files;
  for (size_t argument = 0; argument < paths.size(); ++argument) {
    for (InputFile& input : list_files(paths[argument])) files.push_back({std::move(input), argument});
  }
  return files;
}

class Load {
 public:
  Load(const std::vector<std::string>& paths, const Options& options, Sink& sink,
       const std::function<void(const Progress&)>& on_progress)
      : paths_(paths), options_(options), on_progress_(on_progress), files_(list_all(paths)), writer_(sink) {
    const bool knows_sizes = std::ranges::all_of(files_, [](const File& file) { return file.input.size.has_value(); });
    for (const File& file : files_) progress_.bytes_total += knows_sizes ? file.input.size.value_or(0) : 0;
  }

  Summary run() {
    std::vector<std::jthread> workers(worker_count());
    for (std::jthread& worker : workers) worker = std::jthread([this] { work(); });
    workers.clear();
    const Receipt receipt = writer_.finish();

    Tally total;
    for (size_t argument = 0; argument < paths_.size(); ++argument) {
      const Tally& tally = tallies_[argument];
      total.add(tally);
      if (tally.events == 0) summary_.failures.push_back(tally.explain_no_events(display_name(paths_[argument])));
    }
    for (auto& [argument, failure] : cut_files_) {
      if (tallies_[argument].events > 0) summary_.failures.push_back(std::move(failure));
    }
    summary_.stored = receipt.stored;
    summary_.duplicates = receipt.duplicates;
    summary_.quarantined = total.quarantined;
    summary_.skipped = std::move(total.skipped);
    summary_.files = files_.size();
    return std::move(summary_);
  }

 private:
  void work() {
    try {
      RecordReader reader(options_.redaction_key);
      while (true) {
        std::unique_lock lock(reading_);
        if (jobs_.is_done() || writer_.has_failed()) return;
        Job job = jobs_.next();
        // A huge record needs much memory to parse, so no other is read meanwhile.
        const auto is_huge = [](const Record& record) { return record.text.size() > delivery_bytes / 2; };
        if (std::ranges::none_of(job.chunk.records, is_huge)) lock.unlock();
        deliver(std::move(job), reader);
      }
    } catch (...) {
      writer_.fail(std::current_exception());
    }
  }

  void deliver(Job job, RecordReader& reader) {
    const auto write = [&](Delivery delivery) {
      delivery.urgency = Urgency::bulk;
      writer_.write(job.turn, std::move(delivery));
    };
    // Only compressed envelopes make a job grow that far.
    RecordReader::Input input{.cluster = options_.cluster, .overflow = write, .overflow_bytes = 3 * delivery_bytes};
    reader.expect(job.chunk.records.size());
    std::vector<Tally> tallies(job.segments.size());
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Segment& segment = job.segments[i];
      input.source = display_name(segment.file->input.path);
      input.is_prose = segment.is_prose;
      const auto records = std::span(job.chunk.records).first(segment.end_record).subspan(segment.first_record);
      reader.read(job.chunk, records, input, tallies[i]);
      if (!segment.error.empty()) reader.quarantine_rest(segment.error, input, tallies[i]);
      if (!segment.unsupported.empty()) ++tallies[i].skipped[segment.unsupported];
    }
    Delivery last = reader.take();
    last.urgency = job.urgent ? Urgency::prompt : Urgency::bulk;
    const uint64_t turn = job.turn;
    writer_.end_turn(turn, std::move(last),
                     [this, job = std::move(job), tallies = std::move(tallies)] { account(job, tallies); });
  }

  // Runs within the job's turn, so one at a time and in order.
  void account(const Job& job, const std::vector<Tally>& tallies) {
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Segment& segment = job.segments[i];
      const std::string name = display_name(segment.file->input.path);
      tallies_[segment.file->argument].add(tallies[i]);
      progress_.events += tallies[i].events;
      if (summary_.first_quarantined.empty() && tallies[i].quarantined > 0) {
        summary_.first_quarantined = fmt::format("{}, {}", name, tallies[i].first_quarantined);
      }
      if (!segment.error.empty()) {
        cut_files_.emplace_back(segment.file->argument,
                                fmt::format("{} was read only in part: {}", name, segment.error));
      }
    }
    summary_.bytes += job.chunk.bytes;
    progress_.bytes_read = job.bytes_read;
    if (on_progress_) on_progress_(progress_);
  }

  const std::vector<std::string>& paths_;
  const Options& options_;
  const std::function<void(const Progress&)>& on_progress_;
  const std::vector<File> files_;
  OrderedWriter writer_;

  std::mutex reading_;
  JobMaker jobs_{files_};

  std::vector<Tally> tallies_{paths_.size()};
  std::vector<std::pair<size_t, std::string>> cut_files_;
  Progress progress_;
  Summary summary_;
};

}  // namespace

Summary read_files(const std::vector<std::string>& paths, const Options& options, Sink& sink,
                   const std::function<void(const Progress&)>& on_progress) {
  return Load(paths, options, sink, on_progress).run();
}

}  // namespace kw::ingest
