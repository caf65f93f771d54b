#include "api/http_client.hpp"

#include "api/http_stream.hpp"
//
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>

#include "core/error.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

namespace http = boost::beast::http;
using asio::use_awaitable;
using Message = http::request<http::string_body>;

constexpr uint64_t max_response_bytes = 1 << 30;

boost::urls::url parse_url(const std::string& text) {
  const auto url = boost::urls::parse_uri(text);
  if (!url || (url->scheme() != "http" && url->scheme() != "https") || url->encoded_host().empty()) {
    throw Error("not a URL; write it as https://HOST:PORT/PATH");
  }
  if (url->has_userinfo()) throw Error("a URL may not hold a password; send it in a header or as a token");
  return *url;
}

Message message_of(boost::urls::url url, const Endpoint& endpoint, const Request& request) {
  std::string path = url.path();
  if (!request.path.empty()) url.set_path(path.substr(0, path.find_last_not_of('/') + 1) + request.path);
  if (url.encoded_path().empty()) url.set_path("/");
  // Only unreserved characters stay as they are, since servers differ on '+' and ';'.
  const auto escaped = [](const std::string& text) { return boost::urls::encode(text, boost::urls::unreserved_chars); };
  for (const auto& [name, value] : request.query) {
    url.encoded_params().append({std::string_view(escaped(name)), std::string_view(escaped(value))});
  }

  Message message;
  message.method_string(request.method);
  message.target(std::string(url.encoded_target()));
  message.set(http::field::host, std::string(url.encoded_host_and_port()));
  message.set(http::field::user_agent, "kubewitness");
  message.keep_alive(false);
  if (!endpoint.token.empty()) message.set(http::field::authorization, "Bearer " + endpoint.token);
  if (!request.body.empty()) message.set(http::field::content_type, "application/json");
  for (const auto& [name, value] : endpoint.headers) message.set(name, value);
  message.body() = request.body;
  message.prepare_payload();
  return message;
}

asio::ssl::context tls_context(const Endpoint& endpoint) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(asio::ssl::verify_peer);
  const std::string& trusted = endpoint.pinned_certificate.empty() ? endpoint.ca_file : endpoint.pinned_certificate;
  error_code error;
  trusted.empty() ? context.set_default_verify_paths(error) : context.load_verify_file(trusted, error);
  if (error) throw Error("cannot read certificates from {}: {}", trusted, error.message());
  return context;
}

void expect_server(SSL* ssl, const boost::urls::url& url, const Endpoint& endpoint) {
  const std::string host = url.host_address();
  if (!endpoint.pinned_certificate.empty()) {
    X509_VERIFY_PARAM_set_flags(SSL_get0_param(ssl), X509_V_FLAG_PARTIAL_CHAIN);
  } else if (url.host_type() == boost::urls::host_type::name) {
    SSL_set_tlsext_host_name(ssl, host.c_str());
    SSL_set1_host(ssl, host.c_str());
  } else {
    X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str());
  }
}

std::string port_of(const boost::urls::url& url) {
  return url.has_port() ? std::string(url.port()) : url.scheme() == "https" ? "443" : "80";
}

asio::awaitable<void> connect(asio::ip::tcp::socket& socket, const boost::urls::url& url) {
  asio::ip::tcp::resolver resolver(socket.get_executor());
  const std::string host = url.host_address();
  const std::string port = port_of(url);
  const auto addresses = co_await resolver.async_resolve(host, port, use_awaitable);
  co_await asio::async_connect(socket, addresses, use_awaitable);
}

asio::awaitable<void> tunnel(asio::ip::tcp::socket& socket, const boost::urls::url& url, const std::string& proxy) {
  const boost::urls::url proxy_url = parse_url(proxy);
  co_await connect(socket, proxy_url);
  const std::string request =
      fmt::format("CONNECT {0}:{1} HTTP/1.1\r\nHost: {0}:{1}\r\n\r\n", std::string(url.encoded_host()), port_of(url));
  co_await asio::async_write(socket, asio::buffer(request), use_awaitable);
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
  co_await http::async_read_header(socket, buffer, parser, use_awaitable);
  if (parser.get().result_int() != 200) throw Error("the proxy answered {}", parser.get().result_int());
}

asio::awaitable<void> exchange(Stream& stream, const boost::urls::url& url, const std::string& proxy,
                               const Message& message, Response& out) {
  if (proxy.empty()) {
    co_await connect(stream.socket, url);
  } else {
    co_await tunnel(stream.socket, url, proxy);
  }
  if (stream.tls) co_await stream.tls->async_handshake(asio::ssl::stream_base::client, use_awaitable);
  co_await http::async_write(stream, message, use_awaitable);

  boost::beast::flat_buffer buffer;
  buffer.reserve(1 << 16);
  http::response_parser<http::string_body> parser;
  parser.body_limit(max_response_bytes);
  co_await http::async_read(stream, buffer, parser, use_awaitable);
  out.status = static_cast<int>(parser.get().result_int());
  out.content_type = parser.get()[http::field::content_type];
  out.body = std::move(parser.get().body());
  for (const auto& field : parser.get()) out.headers.emplace_back(field.name_string(), field.value());
}

std::string cause_of(const boost::system::system_error& error, Stream& stream) {
  const long verdict = stream.tls ? SSL_get_verify_result(stream.tls->native_handle()) : X509_V_OK;
  if (verdict == X509_V_OK) return error.code().message();
  return fmt::format("its certificate is not trusted ({})", X509_verify_cert_error_string(verdict));
}

}  // namespace

std::string host_of(const std::string& url) { return parse_url(url).host_address(); }

Response send(const Endpoint& endpoint, const Request& request) {
  const boost::urls::url url = parse_url(endpoint.url);
  const std::string origin(url.encoded_origin());
  const Message message = message_of(url, endpoint, request);
  std::optional<asio::ssl::context> context;
  asio::io_context io(1);
  Stream stream{asio::ip::tcp::socket(io)};
  if (url.scheme() == "https") {
    stream.tls.emplace(stream.socket, context.emplace(tls_context(endpoint)));
    expect_server(stream.tls->native_handle(), url, endpoint);
  }

  Response response;
  asio::co_spawn(io, exchange(stream, url, endpoint.proxy, message, response), [](const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
  });
  try {
    io.run_for(std::chrono::microseconds(endpoint.timeout));
  } catch (const boost::system::system_error& error) {
    throw Error("cannot reach {}: {}", origin, cause_of(error, stream));
  }
  if (!io.stopped()) throw Error("{} did not answer within {}", origin, format_duration(endpoint.timeout));
  return response;
}

void require_success(const Response& response) {
  if (response.status / 100 == 2) return;
  const Value status = try_parse_json(response.body).value_or(Value());
  if (status["kind"] == "Status") throw Error("{}", status["message"].as_string());
  throw Error("the server answered {}: {}", response.status, response.body.substr(0, 200));
}

}  // namespace kw::api
