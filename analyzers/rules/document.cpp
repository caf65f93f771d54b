#include "analyzers/rules/document.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"
#include "core/yaml.hpp"

namespace kw::rules {

struct Node::Document {
  std::string source;
  Value root;
  std::shared_ptr<const std::string> text;
  size_t number = 0;  // among the file's non-empty documents
};

namespace {

// The mark of what `pointer` names, or of its nearest ancestor that is written out.
YAML::Mark find_mark(const YAML::Node& node, std::string_view pointer, bool of_key) {
  if (pointer.empty()) return node.Mark();
  const std::string key = pop_key(pointer);
  if (node.IsSequence()) return find_mark(node[list_index(key).value_or(0)], pointer, of_key);
  for (const auto& entry : node) {
    if (entry.first.Scalar() != key) continue;
    if (pointer.empty() && (of_key || entry.second.IsNull())) return entry.first.Mark();
    return find_mark(entry.second, pointer, of_key);
  }
  return node.Mark();
}

// Where the last character of `prefix` was written, for the scalar that starts at `start`. YAML folds and indents
// white space freely, so only the other characters are followed.
size_t follow_scalar(std::string_view text, size_t start, std::string_view prefix) {
  size_t at = start;
  if (text[at] == '|' || text[at] == '>') {
    at = text.find('\n', at);
  } else if (text[at] == '"' || text[at] == '\'') {
    ++at;
  }
  size_t last = start;
  for (const char letter : prefix) {
    if (absl::ascii_isspace(letter)) continue;
    at = text.find(letter, at);
    if (at == std::string_view::npos) break;
    last = at++;
  }
  return last;
}

}  // namespace

Node::Node(std::shared_ptr<const Document> document) : document_(std::move(document)), value_(&document_->root) {}

Node::Node(std::string source, Value root)
    : Node(std::make_shared<const Document>(Document{std::move(source), std::move(root)})) {}

std::vector<Node> Node::parse(std::string_view text, const std::string& source) {
  absl::string_view unmarked(text.data(), text.size());
  absl::ConsumePrefix(&unmarked, "\xEF\xBB\xBF");
  const auto kept = std::make_shared<const std::string>(unmarked);
  std::vector<Node> nodes;
  for (Value& root : parse_yaml(*kept, source)) {
    nodes.push_back(Node(std::make_shared<const Document>(Document{source, std::move(root), kept, nodes.size()})));
  }
  return nodes;
}

const std::string& Node::source() const { return document_->source; }

Node Node::child(std::string_view key, const Value& value) const {
  Node node(document_);
  node.pointer_ = child_pointer(pointer_, key);
  node.value_ = &value;
  return node;
}

Node Node::operator[](std::string_view key) const { return child(key, value()[key]); }

std::vector<Node> Node::items() const {
  if (!value().is_null() && !value().is_list()) fail("expected a list");
  std::vector<Node> nodes;
  for (const Value& item : value().items()) nodes.push_back(child(std::to_string(nodes.size()), item));
  return nodes;
}

std::vector<Node> Node::one_or_many() const {
  return value().is_null() || value().is_list() ? items() : std::vector{*this};
}

std::vector<std::string> Node::keys() const {
  if (!value().is_null() && !value().is_map()) fail("expected a mapping");
  std::vector<std::string> names;
  for (const Member& member : value().members()) names.push_back(member.key);
  return names;
}

std::string Node::text() const {
  if (value().is_list() || value().is_map()) fail("expected text; put it in quotes if it starts with [ or {");
  return value().is_null() ? "" : to_text(value());
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> all;
  for (const Node& item : one_or_many()) all.push_back(item.text());
  return all;
}

bool Node::flag(bool fallback) const {
  if (!value().is_null() && !value().is_bool()) fail("expected true or false");
  return value().is_null() ? fallback : value().as_bool();
}

void Node::allow_keys(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::contains(known, key)) continue;
    throw Error("{}: unknown key '{}'{}", (*this)[key].place(true, ""), key, spelling_hint(key, known));
  }
}

Node Node::require(std::string_view key) const {
  if (!has(key)) fail(fmt::format("'{}' is missing", key));
  return (*this)[key];
}

std::string Node::place(bool of_key, std::string_view scalar_prefix) const {
  if (document_->text == nullptr) return pointer_.empty() ? source() : fmt::format("{}: {}", source(), pointer_);
  const std::string_view text = *document_->text;
  std::vector<YAML::Node> roots;
  for (const YAML::Node& root : YAML::LoadAll(*document_->text)) {
    if (!root.IsNull()) roots.push_back(root);
  }
  size_t at = std::min<size_t>(find_mark(roots[document_->number], pointer_, of_key).pos, text.size() - 1);
  if (!scalar_prefix.empty()) at = follow_scalar(text, at, scalar_prefix);
  const std::string_view before = text.substr(0, at);
  return fmt::format("{}:{}:{}", source(), std::count(before.begin(), before.end(), '\n') + 1, at - before.rfind('\n'));
}

void Node::fail(std::string_view problem) const { throw Error("{}: {}", place(false, ""), problem); }

void Node::fail_at(size_t offset, std::string_view problem) const {
  throw Error("{}: {}", place(false, text().substr(0, offset + 1)), problem);
}

}  // namespace kw::rules
