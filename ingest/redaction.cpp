#include "ingest/redaction.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"

namespace kw::ingest {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view mark_prefix = "redacted:";
constexpr size_t mark_digits = 32;
// Shorter values match innocent text.
constexpr size_t min_echo_length = 8;
constexpr size_t max_echoes = 256;
// JSON inside a string inside JSON, and the keys in a patch's path.
constexpr int max_embedding = 4;
constexpr int max_path_keys = 16;
constexpr std::string_view webhook_patch = "patch.webhook.admission.k8s.io/";

// Fields that hold a credential in objects other than Secrets.
struct Credential {
  std::string_view kind, resource, pointer;
};

constexpr Credential credentials[] = {
    {"TokenRequest", "serviceaccounts", "/status/token"},
    {"TokenReview", "tokenreviews", "/spec/token"},
    {"OAuthAccessToken", "oauthaccesstokens", "/metadata/name"},
    {"OAuthAccessToken", "oauthaccesstokens", "/authorizeToken"},
    {"OAuthAccessToken", "oauthaccesstokens", "/refreshToken"},
    {"UserOAuthAccessToken", "useroauthaccesstokens", "/metadata/name"},
    {"UserOAuthAccessToken", "useroauthaccesstokens", "/authorizeToken"},
    {"UserOAuthAccessToken", "useroauthaccesstokens", "/refreshToken"},
    {"OAuthAuthorizeToken", "oauthauthorizetokens", "/metadata/name"},
    {"OAuthClient", "oauthclients", "/secret"},
    {"OAuthClient", "oauthclients", "/additionalSecrets"},
    {"Route", "routes", "/spec/tls/key"},
};

bool is_mark(std::string_view text) {
  return text.size() == mark_prefix.size() + mark_digits && text.starts_with(mark_prefix) &&
         text.find_first_not_of("0123456789abcdef", mark_prefix.size()) == npos;
}

// The kind that the request's bodies have even where they do not say so, if it holds secrets.
std::string_view target_kind(const Event& event) {
  if (event.resource == "secrets") return event.group.empty() || event.group == "core" ? "Secret" : "";
  if (event.resource.empty()) return contains(event.text, "/secrets") ? "Secret" : "";
  if (event.resource == "serviceaccounts" && event.subresource != "token") return "";
  const auto* found = std::ranges::find(credentials, event.resource, &Credential::resource);
  return found == std::end(credentials) ? "" : found->kind;
}

bool is_named_by_token(std::string_view kind) { return kind.starts_with("OAuthA") || kind.starts_with("UserOAuth"); }

// Whether `text` has the word as a kind would be: in JSON, in JSON inside a string, or in YAML inside a string.
bool mentions_secret(std::string_view text) {
  constexpr std::string_view word = "Secret";
  for (size_t at = find_word(text, word, 1); at != npos; at = find_word(text, word, at + 1)) {
    if (text[at - 1] == '"' || text[at - 1] == '\'' || text.substr(0, at).ends_with("kind: ")) {
      const std::string_view rest = text.substr(at + word.size());
      if (rest.empty() || rest.starts_with("List") || std::string_view("\"'\\\r\n ,").find(rest[0]) != npos)
        return true;
    }
  }
  return false;
}

// Tools keep a copy of the whole object in annotations such as these.
bool is_copy_of_object(std::string_view annotation) {
  return contains(annotation, "applied") || annotation.ends_with("/original") ||
         annotation.ends_with("token-secret.value");
}

template <class Change>
Value change_members(const Value& map, Change change) {
  if (!map.is_map()) return map;
  Members members = map.members();
  for (Member& member : members) member.value = change(member.key, member.value);
  return Value::map(std::move(members));
}

template <class Change>
Value change_items(const Value& list, Change change) {
  if (!list.is_list()) return list;
  List items = list.items();
  for (Value& item : items) item = change(item);
  return Value::list(std::move(items));
}

template <class Change>
Value change_at(const Value& root, std::string_view pointer, Change change) {
  const Value* found = find_pointer(root, pointer);
  return found == nullptr ? root : with_pointer(root, pointer, change(*found));
}

// The redaction of one event.
class Redaction {
 public:
  Redaction(std::string_view key, std::string_view target) : key_(key), target_(target) {}

  Value event(Value event, bool is_delete) {
    event = change_at(event, "/requestObject", [&](const Value& body) {
      return is_delete ? nested(body) : body.is_list() ? json_patch(body) : object(body, target_);
    });
    event = change_at(event, "/responseObject", [&](const Value& body) { return object(body, target_); });
    if (is_named_by_token(target_)) event = token_name(event);
    if (target_.empty() && echoes_.empty()) return event;

    event = change_at(event, "/responseStatus", [&](const Value& body) { return status(body); });
    if (event["responseObject"]["kind"].as_string() == "Status") {
      event = event.with("responseObject", status(event["responseObject"]));
    }
    return change_at(event, "/annotations", [&](const Value& all) {
      return change_members(all, [&](std::string_view name, const Value& text) { return annotation(name, text); });
    });
  }

 private:
  std::string mark_of(std::string_view bytes) const {
    std::array<unsigned char, EVP_MAX_MD_SIZE> mac{};
    if (HMAC(EVP_sha256(), key_.empty() ? "" : key_.data(), key_.size(),
             reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), mac.data(), nullptr) == nullptr) {
      throw Error("OpenSSL does not offer HMAC-SHA256");
    }
    return std::string(mark_prefix) + to_hex({reinterpret_cast<char*>(mac.data()), mark_digits / 2});
  }

  // Null stays, because in a patch it removes a key.
  Value mark(const Value& value, bool is_base64 = false) {
    if (value.is_null() || value == Value("") || is_mark(value.as_string())) return value;
    const std::string written = to_text(value);
    std::string plain;
    if (!is_base64 || !absl::Base64Unescape(written, &plain)) plain = written;
    std::string mark = mark_of(plain);
    for (const std::string& form : {plain, absl::Base64Escape(plain)}) {
      if (echoes_.size() < max_echoes) echoes_.emplace_back(form, mark);
    }
    return mark;
  }

  // Since OpenShift 4.6 such names are hashes, and useless as tokens.
  Value credential(const Value& value) {
    if (value.is_list()) return change_items(value, [&](const Value& item) { return mark(item); });
    return value.as_string().starts_with("sha256~") && is_named_by_token(target_) ? value : mark(value);
  }

  Value values(const Value& map, bool is_base64) {
    if (!map.is_map()) return mark(map);
    return change_members(map, [&](std::string_view name, const Value& value) {
      return name == "$patch" ? value : mark(value, is_base64);
    });
  }

  // JSON in a string, left as it is written unless `change` changes it.
  template <class Change>
  std::optional<Value> embedded(std::string_view text, Change change) {
    const auto parsed = embedding_ < max_embedding ? try_parse_json(text) : std::nullopt;
    if (!parsed || (!parsed->is_map() && !parsed->is_list())) return std::nullopt;
    ++embedding_;
    const Value changed = change(*parsed);
    --embedding_;
    return changed == *parsed ? Value(text) : Value(to_json(changed) + (text.ends_with('\n') ? "\n" : ""));
  }

  Value copies_in_annotations(const Value& holder, std::string_view kind) {
    return change_at(holder, "/metadata/annotations", [&](const Value& all) {
      return change_members(all, [&](std::string_view name, const Value& text) {
        if (!is_copy_of_object(name)) return nested(text);
        auto copy = embedded(text.as_string(), [&](const Value& parsed) { return object(parsed, kind); });
        return copy ? *copy : mark(text);
      });
    });
  }

  // In what is surely a Secret, a key that Secrets lack is most likely `stringData` misspelt.
  Value secret(const Value& secret, bool is_sure) {
    const Value marked = change_members(secret, [&](std::string_view name, const Value& value) {
      if (name == "data" || name == "stringData") return values(value, name == "data");
      if (name == "metadata" || name == "kind" || name == "apiVersion" || name == "type" || name == "immutable" ||
          name.starts_with('$')) {
        return value;
      }
      return is_sure ? values(value, false) : nested(value);
    });
    return copies_in_annotations(marked, "Secret");
  }

  // A body, or a part of one, that is known to be of `kind` or a list or table of such.
  Value object(const Value& body, std::string_view kind) {
    if (kind.empty()) return nested(body);
    if (!body.is_map()) return mark(body);
    const std::string_view stated = body["kind"].as_string();
    if (stated == "Status" || stated == "Table" || stated.ends_with("List")) return collection(body, kind);
    if (kind == "Secret") return secret(body, true);
    Value result = body;
    for (const Credential& field : credentials) {
      if (field.kind != kind) continue;
      result = change_at(result, field.pointer, [&](const Value& value) { return credential(value); });
    }
    return copies_in_annotations(result, kind);
  }

  Value collection(const Value& body, std::string_view kind) {
    const auto one = [&](const Value& item) { return object(item, kind); };
    const auto row = [&](const Value& cells) {
      const auto name = [&](const Value& cell) { return is_named_by_token(kind) ? credential(cell) : cell; };
      return change_at(change_at(cells, "/object", one), "/cells/0", name);
    };
    return change_members(body, [&](std::string_view name, const Value& value) {
      if (name == "data" || name == "stringData") return values(value, name == "data");
      return name == "items" ? change_items(value, one) : name == "rows" ? change_items(value, row) : value;
    });
  }

  // Anything that may have Secrets somewhere inside.
  Value nested(const Value& value) {
    if (value.is_list()) return change_items(value, [&](const Value& item) { return nested(item); });
    if (value.is_string()) return mentions_secret(value.as_string()) ? manifest(value) : value;
    const std::string_view kind = value["kind"].as_string();
    if (kind == "Secret") return secret(value, false);
    if (kind == "SecretList") return collection(value, "Secret");
    return change_members(value, [&](std::string_view, const Value& member) { return nested(member); });
  }

  Value manifest(const Value& text) {
    if (auto json = embedded(text.as_string(), [&](const Value& parsed) { return nested(parsed); })) return *json;
    static constexpr std::string_view data_keys[] = {"\ndata:", " data:", "stringData:", "data\":", "stringData\":"};
    const auto is_there = [&](std::string_view name) { return contains(text.as_string(), name); };
    return text.as_string().starts_with("data:") || std::ranges::any_of(data_keys, is_there) ? mark(text) : text;
  }

  // Puts each operation's value where its path says, redacts that object, and takes the value out again.
  Value json_patch(const Value& operations) {
    if (target_.empty()) return nested(operations);
    return change_items(operations, [&](const Value& operation) {
      if (!operation["path"].is_string()) return values(operation, false);
      return change_at(operation, "/value", [&](const Value& value) {
        const std::string_view path = operation["path"].as_string();
        if (path.empty()) return object(value, target_);
        if (!path.starts_with('/') || std::ranges::count(path, '/') > max_path_keys) return mark(value);
        const Value redacted = object(with_pointer({}, path, value), target_);
        const Value* found = find_pointer(redacted, path);
        return found != nullptr ? *found : mark(value);
      });
    });
  }

  Value token_name(const Value& event) {
    const std::string name(event["objectRef"]["name"].as_string());
    const Value marked = credential(name);
    if (marked == Value(name)) return event;
    const std::string uri(event["requestURI"].as_string());
    return with_pointer(event, "/objectRef/name", marked)
        .with("requestURI", absl::StrReplaceAll(uri, {{name, std::string(marked.as_string())}}));
  }

  Value without_echoes(const Value& value) const {
    if (!value.is_string()) return value;
    auto echoes = echoes_;
    std::erase_if(echoes, [](const auto& echo) { return echo.first.size() < min_echo_length; });
    return absl::StrReplaceAll(std::string(value.as_string()), echoes);
  }

  // An error may quote values that are nowhere else in the event, so only wordings known to quote none are kept.
  Value message(const Value& value) const {
    static constexpr std::string_view quoting[] = {
        "denied the request: ", "denied request: ", "Invalid value: ", "cannot be handled as a "};
    static constexpr std::string_view harmless[] = {
        "\" not found",      "\" already exists", " is forbidden: ",      "Operation cannot be fulfilled",
        ": Forbidden: ",     ": Required value",  ": Too long",           "Unauthorized",
        "Too many requests", "Timeout: ",         "Authentication failed"};
    const std::string_view text = value.as_string();
    if (text.empty() || is_mark(text)) return value;
    size_t cut = npos;
    for (const std::string_view lead : quoting) {
      if (const size_t at = text.find(lead); at != npos) cut = std::min(cut, at + lead.size());
    }
    if (cut == npos) {
      const auto is_there = [&](std::string_view wording) { return contains(text, wording); };
      if (!text.contains('{') && std::ranges::any_of(harmless, is_there)) return without_echoes(value);
      cut = text.starts_with("admission webhook") ? std::string_view("admission webhook").size() : 0;
    }
    const std::string_view rest = text.substr(cut);
    return is_mark(rest) ? value : Value(std::string(text.substr(0, cut)) + mark_of(rest));
  }

  Value status(const Value& status) const {
    const auto with_message = [&](const Value& holder) {
      return change_at(holder, "/message", [&](const Value& text) { return message(text); });
    };
    Value result = change_at(with_message(status), "/details/causes",
                             [&](const Value& causes) { return change_items(causes, with_message); });
    if (!is_named_by_token(target_)) return result;
    return change_at(result, "/details/name", [&](const Value& name) { return without_echoes(name); });
  }

  Value annotation(std::string_view name, const Value& text) {
    // What identifies the caller stays, or a Secret that held a binding's name could hide that binding.
    if (name.starts_with("authorization.") || name.starts_with("authentication.")) return text;
    if (!name.starts_with(webhook_patch)) return without_echoes(text);
    auto record = embedded(text.as_string(), [&](const Value& parsed) {
      return change_at(parsed, "/patch", [&](const Value& patch) { return json_patch(patch); });
    });
    return record ? *record : mark(text);
  }

  std::string_view key_;
  std::string_view target_;
  int embedding_ = 0;
  std::vector<std::pair<std::string, std::string>> echoes_;  // each value that was found, and its mark
};

}  // namespace

bool may_hold_secret(const Event& event) {
  const bool has_body = event.has_request_body || event.has_response_body;
  const std::string_view kind = target_kind(event);
  if (kind.empty()) return has_body && mentions_secret(event.text);
  return has_body || is_named_by_token(kind) || contains(event.text, R"("message")") ||
         contains(event.text, R"(Object")") || contains(event.text, "patch.webhook");
}

std::optional<std::string> redact(const Event& event, std::string_view key) {
  const std::string_view kind = target_kind(event);
  const Value whole = parse_json(event.text);
  const bool is_delete = event.verb == Verb::remove || event.verb == Verb::remove_collection;
  const Value redacted = Redaction(key, kind).event(whole, is_delete);
  // A patch is logged as it was sent, so its text may hide a value behind a repeated key.
  const bool is_raw = kind == "Secret" && event.verb == Verb::patch && event.has_request_body;
  return redacted == whole && !is_raw ? std::nullopt : std::optional(to_json(redacted));
}

}  // namespace kw::ingest
