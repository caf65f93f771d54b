#pragma once

#include "api/http_stream.hpp"
//
#include <boost/asio/async_result.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "api/http_server.hpp"

// Private to the HTTP server.
namespace kw::api {

using Clock = std::chrono::steady_clock;

// What all connections of a server share.
struct ServerContext {
  ServerLimits limits;
  Router router;
  Observer observer;
  asio::thread_pool ingest_lane{std::clamp(std::thread::hardware_concurrency(), 2U, 8U)};
  asio::thread_pool query_lane{4};
  std::atomic<size_t> buffered_bytes = 0;
  bool stopping = false;
};

// One client's requests, one after another. Network thread only.
class Connection {
 public:
  // `tls` may be null.
  Connection(asio::ip::tcp::socket socket, std::shared_ptr<asio::ssl::context> tls, ServerContext& server);
  ~Connection();

  // Throws boost::system::system_error when the client goes away or `close` is called.
  asio::awaitable<void> run();
  void close();

  // When the client has kept us waiting too long. The server's sweep enforces it, which is cheaper than a timer a read.
  Clock::time_point deadline() const { return deadline_; }
  // The far future while it is the client that waits.
  Clock::time_point waiting_since() const { return waiting_since_; }
  // No request is under way, so closing loses nothing.
  bool is_idle() const { return idle_; }

 private:
  using Parser = boost::beast::http::request_parser<boost::beast::http::buffer_body>;
  using Outcome = std::optional<Response>;

  asio::awaitable<void> shake_hands();
  asio::awaitable<Response> answer(Parser& parser);
  asio::awaitable<Response> follow_route(Parser& parser, const Head& head);
  asio::awaitable<Response> pass_body(Parser& parser, Route& route);
  asio::awaitable<Outcome> fill(Parser& parser, char* piece, size_t capacity);
  asio::awaitable<void> wait_for_body(uint64_t missing);
  asio::awaitable<Outcome> hand_over(Route& route, std::string_view piece, bool last);
  asio::awaitable<void> write(Response response, bool keep_alive, bool head_only);
  asio::awaitable<void> linger();
  void allow(Duration time);
  void stop_waiting() { waiting_since_ = deadline_ = Clock::time_point::max(); }
  void release_piece() { server_.buffered_bytes -= std::exchange(piece_bytes_, 0); }

  ServerContext& server_;
  std::shared_ptr<asio::ssl::context> tls_;
  Stream stream_;
  boost::beast::flat_buffer buffer_;
  std::string peer_;
  std::string client_name_;
  const std::shared_ptr<const void> identity_ = std::make_shared<char>();
  size_t piece_bytes_ = 0;  // this connection's share of server_.buffered_bytes
  Clock::time_point waiting_since_;
  Clock::time_point deadline_;
  bool idle_ = true;
};

}  // namespace kw::api
