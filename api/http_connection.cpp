#include "api/http_connection.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>

#include "core/log.hpp"

namespace kw::api {
namespace {

namespace http = boost::beast::http;
using asio::use_awaitable;

constexpr size_t piece_capacity = 1 << 20;
constexpr size_t read_bytes = 64 << 10;
constexpr uint64_t max_tls_record_bytes = 18 << 10;
constexpr uint64_t max_awaited_bytes = 256 << 10;
constexpr uint32_t max_header_bytes = 32 << 10;
constexpr Duration linger_time = 5 * one_second;

bool is_malformed(const error_code& error) {
  return error.category() == make_error_code(http::error::bad_method).category() &&
         error != http::error::end_of_stream && error != http::error::partial_message;
}

std::string bearer_token(std::string_view authorization) {
  constexpr absl::string_view scheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(std::string(authorization), scheme)) return "";
  return std::string(absl::StripAsciiWhitespace(std::string(authorization.substr(scheme.size()))));
}

std::optional<Request> request_of(const http::request_header<>& header) {
  const auto target = boost::urls::parse_origin_form(header.target());
  if (!target) return {};
  Request request{.method = header.method() == http::verb::head ? "GET" : header.method_string(),
                  .path = target->path()};
  const boost::urls::encoding_opts form(/*space_as_plus=*/true);
  for (const auto& parameter : target->encoded_params()) {
    if (!parameter.key.empty()) request.query.emplace_back(parameter.key.decode(form), parameter.value.decode(form));
  }
  return request;
}

std::string common_name(const X509* certificate) {
  char name[256] = "";
  if (certificate == nullptr) return "";
  const int length = X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name, sizeof name);
  return {name, static_cast<size_t>(std::max(length, 0))};
}

Response too_large(const Route& route) {
  return status_response(413, fmt::format("the body is larger than the limit of {} MiB", route.max_body_bytes >> 20));
}

// Runs on a lane, and calls `resume` once.
void run_exchange(Exchange& exchange, std::string_view piece, bool last,
                  const std::function<void(std::optional<Response>)>& resume) {
  try {
    last ? exchange.finish(piece, resume) : resume(exchange.read(piece));
  } catch (const std::exception& error) {
    log::error("a request failed: {}", error.what());
    resume(status_response(500, error.what()));
  }
}

}  // namespace

Connection::Connection(asio::ip::tcp::socket socket, std::shared_ptr<asio::ssl::context> tls, ServerContext& server)
    : server_(server), tls_(std::move(tls)), stream_(std::move(socket)) {
  error_code gone;
  stream_.socket.set_option(asio::ip::tcp::no_delay(true), gone);
  stream_.socket.non_blocking(true, gone);
  peer_ = stream_.socket.remote_endpoint(gone).address().to_string();
  allow(server_.limits.transfer_time);
}

Connection::~Connection() { release_piece(); }

void Connection::close() {
  error_code ignored;
  stream_.socket.close(ignored);
  stop_waiting();
}

void Connection::allow(Duration time) {
  waiting_since_ = Clock::now();
  deadline_ = waiting_since_ + std::chrono::microseconds(time);
}

asio::awaitable<void> Connection::run() {
  if (tls_) co_await shake_hands();
  for (bool keep_alive = true; keep_alive;) {
    Parser parser;
    parser.header_limit(max_header_bytes);
    parser.body_limit(std::numeric_limits<uint64_t>::max());  // each route has its own
    Response response;
    try {
      co_await http::async_read_header(stream_, buffer_, parser, use_awaitable);
      idle_ = false;
      response = co_await answer(parser);
    } catch (const boost::system::system_error& error) {
      if (!is_malformed(error.code())) throw;
      response = status_response(400, "malformed HTTP request: " + error.code().message());
    }
    release_piece();
    keep_alive = parser.is_done() && parser.keep_alive() && !server_.stopping;
    co_await write(std::move(response), keep_alive, parser.get().method() == http::verb::head);
    if (!parser.is_done()) co_await linger();
    idle_ = true;
    allow(server_.limits.idle_time);
  }
}

asio::awaitable<void> Connection::shake_hands() {
  // A client that connects and says nothing then costs no TLS buffers.
  co_await stream_.socket.async_wait(asio::socket_base::wait_read, use_awaitable);
  stream_.tls.emplace(stream_.socket, *tls_);
  error_code error;
  co_await stream_.tls->async_handshake(asio::ssl::stream_base::server, asio::redirect_error(use_awaitable, error));
  if (error.category() == asio::error::get_ssl_category()) {
    log::warning("TLS handshake with {} failed: {}", peer_, error.message());
  }
  if (error) throw boost::system::system_error(error);
  client_name_ = common_name(SSL_get0_peer_certificate(stream_.tls->native_handle()));
}

asio::awaitable<Response> Connection::answer(Parser& parser) {
  std::optional<Request> request = request_of(parser.get());
  if (!request) co_return status_response(400, "the path or query is not properly percent-encoded");
  const Head head{std::move(*request), bearer_token(parser.get()[http::field::authorization]), client_name_, peer_,
                  identity_};
  const Clock::time_point start = Clock::now();
  Response response = co_await follow_route(parser, head);
  server_.observer(head, response.status, std::chrono::duration<double>(Clock::now() - start).count());
  co_return response;
}

asio::awaitable<Response> Connection::follow_route(Parser& parser, const Head& head) {
  std::variant<Response, Route> routed = server_.router(head);
  if (auto* response = std::get_if<Response>(&routed)) co_return std::move(*response);

  auto& route = std::get<Route>(routed);
  if (parser.content_length().value_or(0) > route.max_body_bytes) co_return too_large(route);
  if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
    constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
    co_await asio::async_write(stream_, asio::buffer(go_on), use_awaitable);
  }
  co_return co_await pass_body(parser, route);
}

asio::awaitable<Response> Connection::pass_body(Parser& parser, Route& route) {
  const size_t capacity =
      parser.is_done() ? 0 : std::min<uint64_t>(parser.content_length().value_or(piece_capacity), piece_capacity);
  const auto piece = std::make_unique_for_overwrite<char[]>(capacity);
  if (capacity > read_bytes) buffer_.reserve(read_bytes);
  for (uint64_t total = 0;; release_piece()) {
    Outcome outcome = co_await fill(parser, piece.get(), capacity);
    total += piece_bytes_;
    if (!outcome && total > route.max_body_bytes) outcome = too_large(route);
    if (!outcome) outcome = co_await hand_over(route, std::string_view(piece.get(), piece_bytes_), parser.is_done());
    if (outcome) co_return std::move(*outcome);
  }
}

// Counts bytes as they arrive, so that a slow client holds no more of the budget than it has sent.
asio::awaitable<Connection::Outcome> Connection::fill(Parser& parser, char* piece, size_t capacity) {
  allow(server_.limits.transfer_time);
  auto& room = parser.get().body();
  room.data = piece;
  room.size = capacity;
  while (!parser.is_done() && room.size > 0) {
    if (server_.buffered_bytes > server_.limits.buffered_bytes) {
      log::warning("overloaded: asking {} to retry", peer_);
      co_return retry_later(429, "too much input is waiting to be stored");
    }
    const size_t before = room.size;
    error_code error;
    http::read_some(stream_, buffer_, parser, error);
    piece_bytes_ += before - room.size;
    server_.buffered_bytes += before - room.size;
    if (error == asio::error::would_block) {
      co_await wait_for_body(std::min<uint64_t>(parser.content_length_remaining().value_or(0), room.size));
    } else if (error && error != http::error::need_buffer) {
      throw boost::system::system_error(error);
    }
  }
  co_return std::nullopt;
}

// Waking for each packet costs more than decrypting it, so this sleeps until much of what is missing has come.
asio::awaitable<void> Connection::wait_for_body(uint64_t missing) {
  using LowWatermark = asio::socket_base::receive_low_watermark;
  const uint64_t certain = missing - std::min(missing, max_tls_record_bytes);  // TLS may hold the rest already
  if (certain > 0) stream_.socket.set_option(LowWatermark(static_cast<int>(std::min(certain, max_awaited_bytes))));
  co_await stream_.socket.async_wait(asio::socket_base::wait_read, use_awaitable);
  if (certain > 0) stream_.socket.set_option(LowWatermark(1));
}

asio::awaitable<Connection::Outcome> Connection::hand_over(Route& route, std::string_view piece, bool last) {
  stop_waiting();
  // The lane may still be inside the exchange when its answer arrives here, so the two share it.
  const auto start = [this, lane = route.lane, exchange = route.exchange, piece, last](auto handler) {
    auto resume = [network = stream_.get_executor(),
                   waiting = std::make_shared<decltype(handler)>(std::move(handler))](Outcome outcome) {
      asio::post(network, [waiting, outcome = std::move(outcome)]() mutable {
        auto resumed = std::move(*waiting);
        resumed(std::move(outcome));
      });
    };
    asio::post(lane == Lane::ingest ? server_.ingest_lane : server_.query_lane,
               [exchange, piece, last, resume] { run_exchange(*exchange, piece, last, resume); });
  };
  return asio::async_initiate<decltype(use_awaitable), void(Outcome)>(start, use_awaitable);
}

asio::awaitable<void> Connection::write(Response response, bool keep_alive, bool head_only) {
  allow(server_.limits.transfer_time * static_cast<Duration>(1 + response.body.size() / piece_capacity));
  http::response<http::string_body> message;
  message.result(response.status);
  message.set(http::field::content_type, response.content_type);
  message.set("X-Content-Type-Options", "nosniff");
  message.set(http::field::cache_control, "no-store");
  for (const auto& [name, value] : response.headers) message.set(name, value);
  message.keep_alive(keep_alive);
  message.content_length(response.body.size());
  if (!head_only) message.body() = std::move(response.body);
  co_await http::async_write(stream_, message, use_awaitable);
}

// Closing on unread input resets the connection, and the client would never see why it was refused.
asio::awaitable<void> Connection::linger() {
  idle_ = true;
  allow(linger_time);
  for (;;) co_await stream_.socket.async_read_some(buffer_.prepare(read_bytes), use_awaitable);
}

}  // namespace kw::api
