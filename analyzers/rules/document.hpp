#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/value.hpp"

namespace kw::rules {

// A value in a rule file that knows its place, so that each complaint can name the line and column.
class Node {
 public:
  // A document without text to point into: complaints name the path of keys instead.
  Node(std::string source, Value root);
  // Every document of a YAML file. Throws Error.
  static std::vector<Node> parse(std::string_view text, const std::string& source);

  const Value& value() const { return *value_; }
  const std::string& source() const;
  bool has(std::string_view key) const { return !value()[key].is_null(); }
  Node operator[](std::string_view key) const;  // null if there is none

  // Each of these throws Error if the value is of another kind. Null counts as empty.
  std::vector<Node> items() const;
  std::vector<Node> one_or_many() const;  // a lone value stands for a list of one
  std::vector<std::string> keys() const;
  std::string text() const;  // of any scalar
  std::vector<std::string> texts() const;
  bool flag(bool fallback) const;
  void allow_keys(const std::vector<std::string_view>& known) const;
  Node require(std::string_view key) const;

  // `parser(text())`, with this place put before any Error that it throws.
  template <class Parser>
  auto parsed(Parser parser) const {
    const std::string written = text();
    try {
      return parser(written);
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(std::string_view problem) const;
  // For a problem `offset` bytes into this scalar.
  [[noreturn]] void fail_at(size_t offset, std::string_view problem) const;

 private:
  struct Document;
  explicit Node(std::shared_ptr<const Document> document);
  Node child(std::string_view key, const Value& value) const;
  std::string place(bool of_key, std::string_view scalar_prefix) const;

  std::shared_ptr<const Document> document_;
  std::string pointer_;
  const Value* value_;
};

}  // namespace kw::rules
