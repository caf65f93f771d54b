// format.dns1123Label().validate(text) and the like.
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <utility>

#include "analyzers/cel/library/library.hpp"

namespace kw::cel {
namespace {

bool is_label(std::string_view text) {
  static const RE2 shape("[a-z0-9]([-a-z0-9]*[a-z0-9])?");
  return text.size() <= 63 && RE2::FullMatch(text, shape);
}

bool is_1035_label(std::string_view text) { return is_label(text) && absl::ascii_isalpha(text.front()); }

bool is_subdomain(std::string_view text) {
  static const RE2 shape(R"([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)");
  return text.size() <= 253 && RE2::FullMatch(text, shape);
}

// A generateName may end in a dash. Kubernetes checks it with one letter in place of the last two characters.
template <bool (*is_name)(std::string_view)>
bool is_prefix(std::string_view text) {
  return text.size() > 1 && text.ends_with('-') ? is_name(std::string(text.substr(0, text.size() - 2)) + "a")
                                                : is_name(text);
}

bool is_label_value(std::string_view text) {
  static const RE2 shape(R"(([[:alnum:]]([\w.-]*[[:alnum:]])?)?)");
  return text.size() <= 63 && RE2::FullMatch(text, shape);
}

bool is_qualified_name(std::string_view text) {
  const size_t slash = text.find('/');
  const std::string_view name = text.substr(slash + 1);
  return !name.empty() && is_label_value(name) &&
         (slash == std::string_view::npos || is_subdomain(text.substr(0, slash)));
}

bool is_uuid(std::string_view text) {
  static const RE2 shape("[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}");
  return RE2::FullMatch(text, shape);
}

bool is_base64(std::string_view text) {
  static const RE2 shape("[A-Za-z0-9+/]+={0,2}");
  return text.size() % 4 == 0 && RE2::FullMatch(text, shape);
}

bool is_date(std::string_view text) { return parse_rfc3339(std::string(text) + "T00:00:00Z").has_value(); }
bool is_datetime(std::string_view text) { return parse_rfc3339(absl::AsciiStrToUpper(std::string(text))).has_value(); }

struct Format {
  static constexpr Type type = Type::format;
  std::string_view function;
  bool (*accepts)(std::string_view) = nullptr;
  std::string_view wanted;

  std::string_view name() const { return function.substr(function.find('.') + 1); }
  bool operator==(const Format& other) const { return function == other.function; }
  Value to_json() const { return name(); }
};

constexpr Format formats[] = {
    {"format.dns1123Label", is_label, "a lowercase RFC 1123 label of at most 63 characters"},
    {"format.dns1123Subdomain", is_subdomain, "a lowercase RFC 1123 subdomain of at most 253 characters"},
    {"format.dns1035Label", is_1035_label, "a lowercase RFC 1035 label of at most 63 characters"},
    {"format.dns1123LabelPrefix", is_prefix<is_label>, "the start of a lowercase RFC 1123 label"},
    {"format.dns1123SubdomainPrefix", is_prefix<is_subdomain>, "the start of a lowercase RFC 1123 subdomain"},
    {"format.dns1035LabelPrefix", is_prefix<is_1035_label>, "the start of a lowercase RFC 1035 label"},
    {"format.qualifiedName", is_qualified_name, "a name of at most 63 characters, optionally after a subdomain and /"},
    {"format.labelValue", is_label_value, "a label value of at most 63 characters"},
    {"format.uri", is_request_uri, "an absolute URL or path"},
    {"format.uuid", is_uuid, "a UUID"},
    {"format.byte", is_base64, "base64"},
    {"format.date", is_date, "a date such as 2027-01-02"},
    {"format.datetime", is_datetime, "an RFC 3339 timestamp"},
};

Value named(Call& call) {
  for (const Format& format : formats) {
    if (format.name() == call.text(0)) return make<Optional>(box(format));
  }
  return make<Optional>();
}

Value validate(Call& call) {
  const Format& format = call.as<Format>(0);
  if (format.accepts(call.text(1))) return make<Optional>();
  return make<Optional>(Value::list({fmt::format("must be {}", format.wanted)}));
}

template <size_t... index>
void add_constructors(Library& library, std::index_sequence<index...> /*indexes*/) {
  (library.global(formats[index].function, {}, [](Call&) { return box(formats[index]); }), ...);
}

}  // namespace

void add_named_formats(Library& library) {
  add_constructors(library, std::make_index_sequence<std::size(formats)>());
  library.global("format.named", {Type::string}, named);
  library.member("validate", {Type::format, Type::string}, validate);
}

}  // namespace kw::cel
