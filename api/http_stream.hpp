#pragma once

// Asio 1.81 uses std::exchange without including its header.
#include <utility>
//
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>

#include <optional>

// Private to the HTTP client and server: Asio is slow to compile.
namespace kw::api {

namespace asio = boost::asio;
using boost::system::error_code;

// A TCP connection with or without TLS, as one type, so that the code above it is compiled once.
struct Stream {
  using executor_type = asio::any_io_executor;

  explicit Stream(asio::ip::tcp::socket connected) : socket(std::move(connected)) {}
  Stream(const Stream&) = delete;

  executor_type get_executor() { return socket.get_executor(); }

  template <class Buffers, class... Error>
  size_t read_some(const Buffers& buffers, Error&... error) {
    return tls ? tls->read_some(buffers, error...) : socket.read_some(buffers, error...);
  }

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    return tls ? tls->async_read_some(buffers, std::forward<Token>(token))
               : socket.async_read_some(buffers, std::forward<Token>(token));
  }

  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    return tls ? tls->async_write_some(buffers, std::forward<Token>(token))
               : socket.async_write_some(buffers, std::forward<Token>(token));
  }

  asio::ip::tcp::socket socket;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls;
};

}  // namespace kw::api
