#include "cli/serve/webhook.hpp"

#include <mutex>

#include "core/cluster_name.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "ingest/decoder.hpp"
#include "ingest/limits.hpp"

namespace kw::cli {
namespace {

constexpr size_t max_spare_decoders = 16;

// Adds up the receipts of one request's deliveries, and answers after the last. Thread-safe.
class Tally {
 public:
  void expect(const Delivery& delivery) {
    const std::scoped_lock lock(mutex_);
    ++open_;
    quarantined_ += delivery.quarantined.size();
  }

  void add(const Receipt& receipt) {
    const std::scoped_lock lock(mutex_);
    sum_.stored += receipt.stored;
    sum_.duplicates += receipt.duplicates;
    if (sum_.error.empty()) sum_.error = receipt.error;
    --open_;
    answer_if_complete();
  }

  // No more deliveries follow. `complaint` is why the body is refused although nothing failed, or "".
  void close(api::Reply reply, std::string complaint) {
    const std::scoped_lock lock(mutex_);
    reply_ = std::move(reply);
    complaint_ = std::move(complaint);
    answer_if_complete();
  }

  std::optional<api::Response> failure() {
    const std::scoped_lock lock(mutex_);
    return sum_.error.empty() ? std::nullopt : std::optional(response());
  }

 private:
  void answer_if_complete() {
    if (open_ == 0 && reply_) reply_(response());
  }

  api::Response response() const {
    if (!sum_.error.empty()) {
      log::error("asking the sender to retry: {}", sum_.error);
      return api::retry_later(503, sum_.error);
    }
    if (!complaint_.empty()) return api::status_response(400, complaint_);
    return {.body = fmt::format(R"({{"stored":{},"duplicates":{},"quarantined":{}}})", sum_.stored, sum_.duplicates,
                                quarantined_)};
  }

  std::mutex mutex_;
  size_t open_ = 0;
  size_t quarantined_ = 0;
  Receipt sum_;
  std::string complaint_;
  api::Reply reply_;
};

}  // namespace

// Decoders are kept between requests, for their buffers and the callers that they remember. Thread-safe.
class Webhook::Decoders {
 public:
  explicit Decoders(std::string redaction_key) : redaction_key_(std::move(redaction_key)) {}

  std::unique_ptr<ingest::Decoder> take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return std::make_unique<ingest::Decoder>(redaction_key_);
    std::unique_ptr<ingest::Decoder> decoder = std::move(spare_.back());
    spare_.pop_back();
    return decoder;
  }

  void give_back(std::unique_ptr<ingest::Decoder> decoder) {
    const std::scoped_lock lock(mutex_);
    if (spare_.size() < max_spare_decoders) spare_.push_back(std::move(decoder));
  }

  // Changes one upload's `share` of max_streamed_bytes, if there is room.
  bool resize(size_t& share, size_t wanted) {
    const std::scoped_lock lock(mutex_);
    if (streamed_bytes_ - share + wanted > max_streamed_bytes) return false;
    streamed_bytes_ += wanted - std::exchange(share, wanted);
    return true;
  }

 private:
  const std::string redaction_key_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<ingest::Decoder>> spare_;
  size_t streamed_bytes_ = 0;
};

class Webhook::Upload : public api::Exchange {
 public:
  Upload(Webhook& webhook, std::string cluster, const api::Head& head)
      : decoders_(*webhook.decoders_),
        sink_(webhook.sink_),
        senders_(webhook.senders_),
        cluster_(std::move(cluster)),
        peer_(head.peer),
        connection_(head.connection) {}

  ~Upload() override { decoders_.resize(share_, 0); }

  std::optional<api::Response> read(std::string_view piece) override {
    const size_t held = std::min(undelivered_ + piece.size(), ingest::max_event_bytes + ingest::delivery_bytes);
    if (!decoders_.resize(share_, held)) return api::retry_later(429, "too many large batches are arriving at once");
    feed(piece);
    return tally_->failure();
  }

  void finish(std::string_view piece, api::Reply reply) override {
    feed(piece);
    decoder_->finish();
    Delivery rest = decoder_->take();
    const ingest::Skipped skipped = decoder_->take_skipped();
    // One that met a huge event has buffers to match.
    if (bytes_ < ingest::max_event_bytes / 2) decoders_.give_back(std::move(decoder_));
    // In blocking mode each request holds one event, and a request to the apiserver waits for it.
    if (rest.batch.events.size() > 1) {
      if (senders_->note_waiting(connection_, now())) rest.urgency = Urgency::batched;
      reply = [senders = senders_, connection = connection_, send = std::move(reply)](api::Response response) {
        senders->note_answered(connection, now());
        send(std::move(response));
      };
    }
    if (!rest.batch.events.empty() || !rest.quarantined.empty()) deliver(std::move(rest));
    if (!skipped.empty()) log::warning("{} sent what is no audit event: {}", peer_, ingest::describe(skipped));

    // The apiserver retries every refusal, so an event that cannot be read is acknowledged once it is quarantined.
    const bool is_audit_log = events_ > 0 || piece.contains("\"auditID\"");
    const std::string cause = bytes_ == 0 ? "it is empty" : skipped.empty() ? first_cause_ : ingest::describe(skipped);
    tally_->close(std::move(reply), is_audit_log || cause.empty() ? "" : "the body holds no audit events: " + cause);
  }

 private:
  void feed(std::string_view piece) {
    if (!decoder_) {
      decoder_ = decoders_.take();
      decoder_->start({"webhook", "from " + peer_, cluster_, [this](Delivery full) { deliver(std::move(full)); }});
    }
    bytes_ += piece.size();
    undelivered_ += piece.size();
    decoder_->feed(piece);
  }

  void deliver(Delivery delivery) {
    undelivered_ = 0;
    events_ += delivery.batch.events.size();
    if (first_cause_.empty() && !delivery.quarantined.empty()) {
      first_cause_ = delivery.quarantined[0].cause;
      log::warning("quarantined input {}: {}", delivery.quarantined[0].place, first_cause_);
    }
    delivery.done = [tally = tally_](const Receipt& receipt) { tally->add(receipt); };
    sink_.prepare(delivery);
    tally_->expect(delivery);
    sink_.enqueue(std::move(delivery));
  }

  Decoders& decoders_;
  Sink& sink_;
  const std::shared_ptr<Senders> senders_;
  const std::string cluster_;
  const std::string peer_;
  const Senders::Connection connection_;
  const std::shared_ptr<Tally> tally_ = std::make_shared<Tally>();
  std::unique_ptr<ingest::Decoder> decoder_;
  size_t share_ = 0;
  size_t undelivered_ = 0;  // fed to the decoder since its last delivery
  uint64_t bytes_ = 0;
  size_t events_ = 0;
  std::string first_cause_;
};

Webhook::Webhook(ingest::Options options, Sink& sink)
    : default_cluster_(std::move(options.cluster)),
      sink_(sink),
      decoders_(std::make_unique<Decoders>(std::move(options.redaction_key))) {}

Webhook::~Webhook() = default;

std::variant<api::Response, api::Route> Webhook::route(const api::Head& head, const Access& access) {
  if (head.request.method != "POST") return api::method_not_allowed("POST");
  if (!access.ingest) {
    const bool had_none = head.token.empty() && head.client_name.empty();
    log::warning("refused events from {}: {}", head.peer,
                 had_none ? "no credential (an apiserver sends its own over https only)" : "not an ingest credential");
    return refusal(access, "ingest");
  }
  std::string_view named = std::string_view(head.request.path).substr(std::string_view("/audit").size());
  if (named.starts_with('/')) named.remove_prefix(1);
  if (named.ends_with('/')) named.remove_suffix(1);
  try {
    if (!named.empty()) require_cluster_name(named);
  } catch (const Error& error) {
    return api::status_response(400, error.what());
  }
  if (!named.empty() && !access.cluster.empty() && named != access.cluster) {
    log::warning("refused events for {} from {}: its credential is for {}", named, head.peer, access.cluster);
    return api::status_response(403, fmt::format("this credential may send for the cluster {} only", access.cluster));
  }
  const std::string cluster = !named.empty()            ? std::string(named)
                              : !access.cluster.empty() ? access.cluster
                                                        : default_cluster_;
  return api::Route{api::Lane::ingest, max_batch_bytes, std::make_shared<Upload>(*this, cluster, head)};
}

}  // namespace kw::cli
