#pragma once

#include <memory>
#include <string>

#include "api/http_server.hpp"
#include "cli/serve/credentials.hpp"
#include "cli/serve/senders.hpp"
#include "core/delivery.hpp"
#include "ingest/options.hpp"

namespace kw::cli {

// An untruncated batch of 400 events can reach 2.4 GiB. Memory does not grow with it.
constexpr uint64_t max_batch_bytes = uint64_t{4} << 30;
// What the decoders of bodies that are still arriving may hold in all. The request that would pass it gets 429.
constexpr size_t max_streamed_bytes = 96 << 20;

// POST /audit and /audit/CLUSTER: answers 200 once the sink has made the whole body durable. Thread-safe.
class Webhook {
 public:
  Webhook(ingest::Options options, Sink& sink);
  ~Webhook();

  static bool takes(std::string_view path) { return path == "/audit" || path.starts_with("/audit/"); }
  std::variant<api::Response, api::Route> route(const api::Head& head, const Access& access);

 private:
  class Decoders;
  class Upload;

  std::string default_cluster_;
  Sink& sink_;
  std::unique_ptr<Decoders> decoders_;
  std::shared_ptr<Senders> senders_ = std::make_shared<Senders>();
};

}  // namespace kw::cli
