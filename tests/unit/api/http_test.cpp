#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <future>

#include "api/http_client.hpp"
#include "api/http_server.hpp"
#include "core/error.hpp"

namespace kw::api {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Answers with the sizes of the pieces that it was given.
class PieceSizes : public Exchange {
 public:
  std::optional<Response> read(std::string_view piece) override {
    sizes_ += fmt::format("{} ", piece.size());
    return {};
  }
  void finish(std::string_view piece, Reply reply) override { reply({.body = sizes_ + std::to_string(piece.size())}); }

 private:
  std::string sizes_;
};

// A client that says exactly what it is told to.
class RawClient {
 public:
  explicit RawClient(const Server& server) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const std::string address = server.address();
    const sockaddr_in to{AF_INET, htons(std::stoi(address.substr(address.find(':') + 1))), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
  }
  ~RawClient() { close(socket_); }

  void say(std::string_view text) const { EXPECT_EQ(write(socket_, text.data(), text.size()), text.size()); }
  std::string hear_until_closed() const {
    std::string heard;
    char buffer[4096];
    for (ssize_t count = 0; (count = read(socket_, buffer, sizeof buffer)) > 0;) heard.append(buffer, count);
    return heard;
  }

 private:
  int socket_;
};

class Http : public testing::Test {
 protected:
  void start(const ServerLimits& limits = {}) {
    server.emplace("127.0.0.1:0", limits);
    server->start([this](const Head& head) { return route(head); }, [](const Head&, int, double) {});
    endpoint.url = "http://" + server->address();
  }

  std::variant<Response, Route> route(const Head& head) {
    if (head.request.path == "/pieces") return Route{Lane::ingest, 3 << 20, std::make_shared<PieceSizes>()};
    if (head.request.path == "/throw") return query_route({}, [](const Request&) -> Response { throw Error("no"); });
    if (head.request.path == "/wait") {
      return query_route({}, [this](const Request&) { return Response{.body = released.get_future().get()}; });
    }
    std::string echo = head.token + ' ' + head.request.path;
    for (const auto& [name, value] : head.request.query) echo += fmt::format(" {}:{}", name, value);
    return Response{.body = echo};
  }

  Response post_bytes(size_t count) const {
    return send(endpoint, {.method = "POST", .path = "/pieces", .body = std::string(count, 'x')});
  }

  std::promise<std::string> released;
  std::optional<Server> server;
  Endpoint endpoint;
};

TEST_F(Http, PathsAndQueriesArriveAsTheyWereSent) {
  start();
  endpoint.url += "/base/?first=1";
  endpoint.token = "secret";
  const Request request{.method = "GET", .path = "/a b?%", .query = {{"where", "a+b == 'c&d' é"}}};
  EXPECT_EQ(send(endpoint, request).body, "secret /base/a b?% first:1 where:a+b == 'c&d' é");
}

TEST_F(Http, ABodyComesInPiecesUpToTheRoutesLimit) {
  start();
  EXPECT_EQ(post_bytes(0).body, "0");
  EXPECT_EQ(post_bytes((2 << 20) + 5).body, "1048576 1048576 5");
  EXPECT_EQ(post_bytes((3 << 20) + 1).status, 413);
}

TEST_F(Http, ChunkedAndPipelinedRequestsAreAnsweredInOrder) {
  start();
  const RawClient client(*server);
  client.say(
      "POST /pieces HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n4\r\ndefg\r\n0\r\n\r\n"
      "POST /pieces HTTP/1.1\r\nContent-Length: 2\r\n\r\nab"
      "GET /last?q=a+b HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(client.hear_until_closed(), testing::MatchesRegex(".*\n7HTTP.*\n2HTTP.*\n /last q:a b"));
}

TEST_F(Http, PastTheBudgetForBodiesTheAnswerIs429) {
  start({.buffered_bytes = 100'000});
  const Response refused = post_bytes(900'000);
  EXPECT_EQ(refused.status, 429);
  EXPECT_THAT(refused.headers, testing::Contains(testing::Key("Retry-After")));
  EXPECT_EQ(post_bytes(50'000).status, 200);
}

TEST_F(Http, AClientThatStallsIsCutOff) {
  start({.transfer_time = one_second / 100});
  const RawClient client(*server);
  client.say("POST /pieces HTTP/1.1\r\nContent-Length: 10\r\n\r\nabc");
  EXPECT_EQ(client.hear_until_closed(), "");
}

TEST_F(Http, AtTheLimitTheOldestIdleConnectionMakesRoom) {
  start({.connections = 2, .transfer_time = one_hour});
  const RawClient oldest(*server), newer(*server);
  EXPECT_EQ(post_bytes(1).status, 200);
  EXPECT_EQ(oldest.hear_until_closed(), "");
}

TEST_F(Http, ABusyQueryLaneStallsNeitherIngestNorProbes) {
  start();
  endpoint.timeout = one_second / 20;
  EXPECT_THAT([&] { send(endpoint, {"GET", "/wait"}); }, ThrowsMessage<Error>(HasSubstr("did not answer")));
  endpoint.timeout = one_minute;
  EXPECT_EQ(post_bytes(1).status, 200);
  EXPECT_EQ(send(endpoint, {"GET", "/livez"}).status, 200);
  released.set_value("");
}

TEST_F(Http, AFailedHandlerGivesItsMessageAndAFailedConnectionHidesThePath) {
  start();
  EXPECT_THAT([&] { require_success(send(endpoint, {"GET", "/throw"})); }, ThrowsMessage<Error>("no"));
  server.reset();
  endpoint.url += "/secret";
  EXPECT_THAT([&] { send(endpoint, {"GET"}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("cannot reach"), Not(HasSubstr("secret")))));
}

}  // namespace
}  // namespace kw::api
