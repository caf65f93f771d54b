#include "api/http_server.hpp"

#include "api/http_connection.hpp"
//
#include <absl/strings/numbers.h>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <list>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/log.hpp"

namespace kw::api {
namespace {

using asio::use_awaitable;
using asio::ip::tcp;
using namespace std::chrono_literals;

constexpr uint64_t max_query_body_bytes = 1 << 20;
// Kubernetes kills a pod 30 s after asking it to stop.
constexpr auto drain_time = 20s;

class QueryExchange : public Exchange {
 public:
  QueryExchange(Request request, std::function<Response(const Request&)> handle)
      : request_(std::move(request)), handle_(std::move(handle)) {}

  std::optional<Response> read(std::string_view piece) override {
    request_.body += piece;
    return {};
  }

  void finish(std::string_view piece, Reply reply) override {
    request_.body += piece;
    reply(handle_(request_));
  }

 private:
  Request request_;
  std::function<Response(const Request&)> handle_;
};

tcp::endpoint resolve(asio::io_context& io, const std::string& listen) {
  const size_t colon = listen.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(listen.substr(colon + 1), &port) || port > 65535) {
    throw Error("cannot listen on '{}': write it as HOST:PORT, such as 127.0.0.1:8080", listen);
  }
  std::string host = listen.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto flags = tcp::resolver::passive;
  return *tcp::resolver(io).resolve(host.empty() ? "0.0.0.0" : host, std::to_string(port), flags).begin();
}

std::shared_ptr<asio::ssl::context> tls_context(const TlsFiles& files) {
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX* native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  SSL_CTX_set_mode(native, SSL_MODE_RELEASE_BUFFERS);
  // AES-128 first: decryption is the largest cost that the webhook adds to an event.
  SSL_CTX_set_ciphersuites(native, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  SSL_CTX_set_cipher_list(native, "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_options(native, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // Without resumption, every connection's certificate is checked against the authority as it is now.
  SSL_CTX_set_options(native, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(native, 0);
  context->set_password_callback([](size_t, asio::ssl::context::password_purpose) { return std::string(); });

  error_code error;
  const auto require = [&](const std::string& path, std::string_view what) {
    if (error) throw Error("{} is not {}: {}", path, what, error.message());
  };
  context->use_certificate_chain(asio::buffer(read_file(files.certificate)), error);
  require(files.certificate, "a PEM certificate");
  context->use_private_key(asio::buffer(read_file(files.key)), asio::ssl::context::pem, error);
  require(files.key, "the certificate's unencrypted PEM key");
  if (SSL_CTX_check_private_key(native) != 1) throw Error("{} is not the key of {}", files.key, files.certificate);
  if (files.client_ca.empty()) return context;
  context->add_certificate_authority(asio::buffer(read_file(files.client_ca)), error);
  require(files.client_ca, "a PEM certificate");
  // Naming the authority keeps browsers from offering unrelated certificates.
  SSL_CTX_set_client_CA_list(native, SSL_load_client_CA_file(files.client_ca.c_str()));
  context->set_verify_mode(asio::ssl::verify_peer);
  return context;
}

}  // namespace

Route query_route(Request request, std::function<Response(const Request&)> handle) {
  return {Lane::query, max_query_body_bytes, std::make_shared<QueryExchange>(std::move(request), std::move(handle))};
}

Response retry_later(int status, const std::string& message) {
  Response response = status_response(status, message);
  response.headers.emplace_back("Retry-After", "2");
  return response;
}

Response method_not_allowed(const std::string& allowed) {
  Response response = status_response(405, "this path takes " + allowed);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

struct Server::State {
  asio::awaitable<void> accept();
  asio::awaitable<void> serve(tcp::socket socket);
  asio::awaitable<void> sweep();
  bool make_room();

  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  tcp::endpoint bound;
  asio::steady_timer sweep_timer{io};
  Clock::time_point drain_end = Clock::time_point::max();
  std::shared_ptr<asio::ssl::context> tls;
  ServerContext context;
  std::list<Connection> connections;
  std::atomic<size_t> connection_count = 0;
  std::thread thread;
};

asio::awaitable<void> Server::State::accept() {
  asio::steady_timer pause(io);
  while (!context.stopping) {
    error_code error;
    tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(use_awaitable, error));
    if (context.stopping) break;
    if (error) {
      log::warning("cannot accept a connection: {}", error.message());
      make_room();
      pause.expires_after(10ms);
      co_await pause.async_wait(use_awaitable);
    } else if (connections.size() < context.limits.connections || make_room()) {
      asio::co_spawn(io, serve(std::move(socket)), asio::detached);
    } else {
      log::warning("refused a connection: all {} are busy", connections.size());
    }
  }
}

asio::awaitable<void> Server::State::serve(tcp::socket socket) {
  const auto connection = connections.emplace(connections.end(), std::move(socket), tls, context);
  ++connection_count;
  try {
    co_await connection->run();
  } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The client left or timed out. Whatever it had not been answered for, it sends again.
  } catch (const std::exception& error) {
    log::error("a connection failed: {}", error.what());
  }
  connections.erase(connection);
  --connection_count;
}

bool Server::State::make_room() {
  const auto oldest = std::ranges::min_element(connections, {}, &Connection::waiting_since);
  if (oldest == connections.end() || oldest->waiting_since() == Clock::time_point::max()) return false;
  oldest->close();
  return true;
}

asio::awaitable<void> Server::State::sweep() {
  while (!context.stopping || !connections.empty()) {
    const Clock::time_point time = Clock::now();
    for (Connection& connection : connections) {
      if (time > std::min(connection.deadline(), drain_end) || (context.stopping && connection.is_idle())) {
        connection.close();
      }
    }
    error_code woken;
    sweep_timer.expires_after(context.stopping ? 5ms : 250ms);
    co_await sweep_timer.async_wait(asio::redirect_error(use_awaitable, woken));
  }
}

Server::Server(const std::string& listen, const ServerLimits& limits) : state_(std::make_unique<State>()) {
  state_->context.limits = limits;
  try {
    state_->acceptor = tcp::acceptor(state_->io, resolve(state_->io, listen));
    state_->bound = state_->acceptor.local_endpoint();
  } catch (const boost::system::system_error& error) {
    throw Error("cannot listen on {}: {}", listen, error.code().message());
  }
}

Server::~Server() { stop(); }

void Server::use_tls(const TlsFiles& files) {
  asio::post(state_->io, [&state = *state_, tls = tls_context(files)] { state.tls = tls; });
}

void Server::start(Router router, Observer observer) {
  state_->context.observer = std::move(observer);
  state_->context.router = std::move(router);
  asio::co_spawn(state_->io, state_->accept(), asio::detached);
  asio::co_spawn(state_->io, state_->sweep(), asio::detached);
  state_->thread = std::thread([&io = state_->io] { io.run(); });
}

void Server::stop() {
  if (!state_->thread.joinable()) return;
  asio::post(state_->io, [&state = *state_] {
    state.context.stopping = true;
    state.drain_end = Clock::now() + drain_time;
    state.acceptor.close();
    state.sweep_timer.cancel();
  });
  state_->thread.join();
  state_->context.ingest_lane.join();
  state_->context.query_lane.join();
}

std::string Server::address() const {
  const asio::ip::address host = state_->bound.address();
  const std::string name = !host.is_unspecified() ? host.to_string() : host.is_v6() ? "::1" : "127.0.0.1";
  return fmt::format("{}:{}", host.is_v6() ? "[" + name + "]" : name, state_->bound.port());
}

bool Server::is_loopback() const { return state_->bound.address().is_loopback(); }
size_t Server::connections() const { return state_->connection_count; }
size_t Server::buffered_bytes() const { return state_->context.buffered_bytes; }

}  // namespace kw::api
