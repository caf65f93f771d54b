// URLs as Go's net/url reads them, which is laxer than RFC 3986: a path may hold spaces, for one.
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/lut_chars.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <re2/re2.h>

#include <map>

#include "analyzers/cel/library/library.hpp"
#include "core/text.hpp"

namespace kw::cel {
namespace {

using enum Type;

struct Url {
  static constexpr Type type = Type::url;
  std::string text, scheme, hostname, port, path, query;  // `hostname` keeps its brackets and `port` its colon

  bool operator==(const Url& other) const { return text == other.text; }
  Value to_json() const { return text; }
};

bool has_valid_escapes(std::string_view text) { return boost::urls::make_pct_string_view(text).has_value(); }

// An absolute URL or an absolute path.
std::optional<Url> parse_url(std::string_view text) {
  static const RE2 control(R"([\x00-\x1f\x7f])");
  static const RE2 parts(R"((?:([A-Za-z][A-Za-z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#.*)?)");
  static const RE2 authority_parts(
      R"((?:[\w.~!$&'()*+,;=:@%-]*@)?(\[[\w:.%-]*\]|(?:[\w.~!$&'()*+,;=<>"-]|[^\x00-\x7f]|%[89a-fA-F][[:xdigit:]])*)(:\d*)?)");
  Url url{.text = std::string(text)};
  std::string authority;
  if (RE2::PartialMatch(text, control) ||
      !RE2::FullMatch(text, parts, &url.scheme, &authority, &url.path, &url.query)) {
    return std::nullopt;
  }
  if (url.scheme.empty() && !text.starts_with('/') && text != "*") return std::nullopt;
  if (!url.scheme.empty() && !url.path.starts_with('/')) url.path.clear();  // opaque, as in mailto:someone
  if (!RE2::FullMatch(authority, authority_parts, &url.hostname, &url.port)) return std::nullopt;
  if (!has_valid_escapes(authority) || !has_valid_escapes(url.path)) return std::nullopt;
  absl::AsciiStrToLower(&url.scheme);
  return url;
}

Value hostname(const Url& url) {
  const std::string_view name = url.hostname;
  return name.starts_with('[') ? name.substr(1, name.size() - 2) : name;
}

// The path as written if that is a valid encoding, else encoded afresh.
Value escaped_path(const Url& url) {
  static const RE2 encoded(R"([\w.~!$&'()*+,;=:@\[\]/%-]*)");
  if (RE2::FullMatch(url.path, encoded)) return url.path;
  constexpr auto kept = boost::urls::unreserved_chars + boost::urls::grammar::lut_chars("$&+,/:;=@");
  return boost::urls::encode(boost::urls::pct_string_view(url.path).decode(), kept);
}

Value query(const Url& url) {
  std::map<std::string, List> values;
  const std::vector<std::string> pairs = absl::StrSplit(url.query, '&', absl::SkipEmpty());
  for (const std::string& pair : pairs) {
    const size_t equals = std::min(pair.find('='), pair.size());
    const auto key = query_values("?part=" + pair.substr(0, equals), "part");
    const auto value = query_values("?part" + pair.substr(equals), "part");
    if (!key.empty() && !value.empty()) values[key.front()].emplace_back(value.front());
  }
  Members members;
  for (auto& [key, list] : values) members.push_back({key, Value::list(std::move(list))});
  return Value::map(std::move(members));
}

Value scheme(const Url& url) { return url.scheme; }
Value host(const Url& url) { return url.hostname + url.port; }
Value port(const Url& url) { return url.port.substr(url.port.empty() ? 0 : 1); }

template <Value (*part)(const Url&)>
Value part_of(Call& call) {
  const Url& url = call.as<Url>(0);
  return call.frame.charge(url.text.size() / 4) ? part(url) : Value();
}

Value string_to_url(Call& call) {
  auto parsed = parse_url(call.text(0));
  return parsed ? box(std::move(*parsed)) : call.fail("'{}' is not an absolute URL or path", call.text(0));
}

}  // namespace

bool is_request_uri(std::string_view text) { return parse_url(text).has_value(); }

void add_urls(Library& library) {
  library.global("url", {string}, string_to_url);
  library.global("isURL", {string}, [](Call& call) -> Value { return is_request_uri(call.text(0)); });
  library.member("getScheme", {url}, part_of<scheme>);
  library.member("getHost", {url}, part_of<host>);
  library.member("getHostname", {url}, part_of<hostname>);
  library.member("getPort", {url}, part_of<port>);
  library.member("getEscapedPath", {url}, part_of<escaped_path>);
  library.member("getQuery", {url}, part_of<query>);
}

}  // namespace kw::cel
