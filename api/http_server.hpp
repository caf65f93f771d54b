#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "api/http.hpp"
#include "core/time.hpp"

namespace kw::api {

// What is known of a request before its body is read.
struct Head {
  Request request;                       // without its body
  std::string token;                     // the bearer token, if any
  std::string client_name;               // the common name of a verified client certificate, if any
  std::string peer;                      // the client's address
  std::weak_ptr<const void> connection;  // expires when it closes
};

// Sends the answer. Call it once, from any thread.
using Reply = std::function<void(Response)>;

// Takes one request's body. Calls come one at a time on the threads of a lane, and may block.
// If the client goes away, the exchange is destroyed without `finish`; its destructor may not block.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // The next megabyte of a body that has more to come. A response ends the request early.
  virtual std::optional<Response> read(std::string_view piece) = 0;
  // The rest of the body, which for most requests is all of it.
  virtual void finish(std::string_view piece, Reply reply) = 0;
};

// Each lane has its own threads, so that neither kind of work can stall the other.
enum class Lane : uint8_t { ingest, query };

struct Route {
  Lane lane = Lane::query;
  uint64_t max_body_bytes = 0;
  std::shared_ptr<Exchange> exchange;
};

// Answers at once, or says who takes the body. It runs on the network thread, so it may not block.
using Router = std::function<std::variant<Response, Route>(const Head&)>;

// Hears of every answer, on the network thread.
using Observer = std::function<void(const Head&, int status, double seconds)>;

// A route that collects a small body and answers with `handle`, on the query lane.
Route query_route(Request request, std::function<Response(const Request&)> handle);

// A refusal that the apiserver's client retries soon, within the same attempt.
Response retry_later(int status, const std::string& message);

Response method_not_allowed(const std::string& allowed);

struct TlsFiles {
  std::string certificate;  // PEM, with its chain
  std::string key;
  std::string client_ca;  // if set, clients may present a certificate that it signed
};

struct ServerLimits {
  // A TLS connection takes about 100 KB. At the limit, the one that has kept us waiting longest makes room.
  size_t connections = 2048;
  // Bodies that were received and not yet decoded, over all connections. Past it, requests get 429.
  size_t buffered_bytes = 96 << 20;
  // For the handshake and first header, for each megabyte of a body or answer. The apiserver gives up after as long.
  Duration transfer_time = 30 * one_second;
  // Longer than Go's 90 s, so that the client is the one that closes.
  Duration idle_time = 2 * one_minute;
};

// HTTP/1.1 on one network thread. Thread-safe.
class Server {
 public:
  // Binds `listen` (HOST:PORT; port 0 picks one). Throws Error.
  explicit Server(const std::string& listen, const ServerLimits& limits = {});
  ~Server();

  // Applies to connections from now on. Throws Error, which leaves the previous certificate in use.
  void use_tls(const TlsFiles& files);
  void start(Router router, Observer observer);
  // Stops accepting, and returns once every request under way has its answer.
  void stop();

  std::string address() const;  // HOST:PORT as a client on this machine reaches it
  bool is_loopback() const;
  size_t connections() const;
  size_t buffered_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kw::api
