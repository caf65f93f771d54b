#include <absl/strings/numbers.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "analyzers/cel/lexer.hpp"
#include "analyzers/cel/syntax.hpp"
#include "analyzers/cel/types.hpp"
#include "analyzers/cel/unicode.hpp"
#include "core/text.hpp"

namespace kw::cel {
namespace {

using Kind = Expression::Kind;

std::optional<Value> number_value(std::string_view text, bool negative) {
  const bool hex = text.starts_with("0x");
  if (!hex && text.find_first_of(".eE") != std::string_view::npos) {
    double number = 0;
    if (!absl::SimpleAtod(std::string(text), &number) || std::isinf(number)) return std::nullopt;
    return negative ? -number : number;
  }
  const bool is_unsigned = text.ends_with('u') || text.ends_with('U');
  text.remove_prefix(hex ? 2 : 0);
  uint64_t magnitude = 0;
  if (std::from_chars(text.begin(), text.end(), magnitude, hex ? 16 : 10).ec != std::errc()) return std::nullopt;
  if (is_unsigned) return negative ? std::nullopt : std::optional(Value::unsigned_integer(magnitude));
  if (magnitude > static_cast<uint64_t>(INT64_MAX) + negative) return std::nullopt;
  return Value(negative ? 0 - magnitude : magnitude);
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), lexer_(source), token_(lexer_.next()) {}

  Expression whole() {
    Expression root = conditional();
    if (token_.kind != Token::Kind::end) unexpected("an operator");
    return root;
  }

 private:
  Expression conditional() {
    descend();
    Expression result = binary(1);
    if (at("?")) {
      result = above(std::move(result), Kind::operation, "?:", advance().offset);
      adopt(result, binary(1));
      expect(":");
      adopt(result, conditional());
    }
    --depth_;
    return result;
  }

  Expression binary(int lowest) {
    Expression left = unary();
    for (int level = 0; (level = precedence(token_.text)) >= lowest;) {
      const Token symbol = advance();
      const bool continues_chain =
          level <= precedence("&&") && left.kind == Kind::operation && left.text == symbol.text;
      if (!continues_chain) left = above(std::move(left), Kind::operation, symbol.text, symbol.offset);
      adopt(left, binary(level + 1));
    }
    return left;
  }

  Expression unary() {
    if (!at("!") && !at("-")) return suffixes(primary());
    const Token symbol = advance();
    if (symbol.text == "-" && token_.kind == Token::Kind::number) return suffixes(number(true));
    descend();
    Expression result = above(unary(), Kind::operation, symbol.text, symbol.offset);
    --depth_;
    return result;
  }

  Expression suffixes(Expression subject) {
    while (true) {
      if (take(".")) {
        subject = member(std::move(subject));
      } else if (at("[")) {
        subject = above(std::move(subject), Kind::index, "", advance().offset);
        subject.optional = take("?");
        adopt(subject, conditional());
        expect("]");
      } else {
        return subject;
      }
    }
  }

  Expression member(Expression subject) {
    const bool optional = take("?");
    const bool quoted = token_.kind == Token::Kind::quoted_word;
    if (!quoted && token_.kind != Token::Kind::word) unexpected("a field name");
    const Token name = advance();
    Expression result = above(std::move(subject), Kind::select, quoted ? name.content : name.text, name.offset);
    result.optional = optional;
    if (!quoted && !optional && take("(")) {
      result.kind = Kind::method;
      arguments(result);
    }
    return result;
  }

  Expression primary() {
    if (token_.kind == Token::Kind::number) return number(false);
    if (token_.kind == Token::Kind::string) return literal(token_.content);
    if (token_.kind == Token::Kind::bytes) return literal(make<Bytes>(token_.content));
    if (at("true") || at("false")) return literal(at("true"));
    if (at("null")) return literal(nullptr);
    if (at("[")) return list();
    if (at("{")) return map();
    if (!take("(")) return name_or_call();
    Expression inner = conditional();
    expect(")");
    return inner;
  }

  Expression name_or_call() {
    take(".");  // names the root scope, and there is no other
    if (token_.kind != Token::Kind::word || at("in")) unexpected("a value");
    const Token name = advance();
    Expression result{.kind = Kind::name, .text = std::string(name.text), .offset = name.offset};
    if (take("(")) {
      result.kind = Kind::call;
      arguments(result);
    }
    return result;
  }

  Expression literal(Value value) {
    const Token token = advance();
    return {.text = std::string(token.text), .offset = token.offset, .value = std::move(value)};
  }

  Expression number(bool negative) {
    auto value = number_value(token_.text, negative);
    if (!value) throw error_at(source_, token_.offset, "this number is out of range");
    Expression result = literal(std::move(*value));
    if (negative) result.text.insert(0, "-");
    return result;
  }

  Expression list() {
    Expression result{.kind = Kind::list, .offset = advance().offset};
    while (!at("]")) {
      const bool if_present = take("?");
      adopt(result, conditional()).if_present = if_present;
      if (!take(",")) break;
    }
    expect("]");
    return result;
  }

  Expression map() {
    Expression result{.kind = Kind::map, .offset = advance().offset};
    while (!at("}")) {
      const bool if_present = take("?");
      adopt(result, conditional());
      expect(":");
      adopt(result, conditional()).if_present = if_present;
      if (!take(",")) break;
    }
    expect("}");
    return result;
  }

  void arguments(Expression& call) {
    if (take(")")) return;
    do {
      adopt(call, conditional());
    } while (take(","));
    expect(")");
  }

  Expression above(Expression operand, Kind kind, std::string_view text, size_t offset) {
    Expression parent{.kind = kind, .text = std::string(text), .offset = offset};
    adopt(parent, std::move(operand));
    return parent;
  }

  Expression& adopt(Expression& parent, Expression operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > max_nesting) too_deep();
    return parent.operands.emplace_back(std::move(operand));
  }

  void descend() {
    if (++depth_ > max_nesting) too_deep();
  }

  bool at(std::string_view text) const { return token_.text == text; }
  Token advance() { return std::exchange(token_, lexer_.next()); }

  bool take(std::string_view text) {
    const bool found = at(text);
    if (found) advance();
    return found;
  }

  void expect(std::string_view text) {
    if (!take(text)) unexpected(fmt::format("'{}'", text));
  }

  [[noreturn]] void too_deep() const {
    throw error_at(source_, token_.offset, fmt::format("nested more than {} deep; split the expression", max_nesting));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view shown = token_.text.substr(0, byte_offset(token_.text, 40).value_or(token_.text.size()));
    const std::string found = shown.empty() ? "the end of the expression" : fmt::format("'{}'", printable(shown));
    const char* hint = at("=")                ? "; compare with '=='"
                       : at("and") || at("&") ? "; did you mean '&&'?"
                       : at("or") || at("|")  ? "; did you mean '||'?"
                                              : "";
    throw error_at(source_, token_.offset, fmt::format("expected {}, found {}{}", wanted, found, hint));
  }

  std::string_view source_;
  Lexer lexer_;
  Token token_;
  int depth_ = 0;
};

}  // namespace

Expression parse(std::string_view source) {
  if (!is_utf8(source)) throw CompileError(1, 1, "the expression is not valid UTF-8");
  if (count_characters(source) > max_source_characters) {
    throw CompileError(1, 1, fmt::format("longer than {} characters; split the expression", max_source_characters));
  }
  return Parser(source).whole();
}

int precedence(std::string_view binary_operator) {
  if (binary_operator == "||") return 1;
  if (binary_operator == "&&") return 2;
  if (is_one_of(binary_operator, {"==", "!=", "<", "<=", ">", ">=", "in"})) return 3;
  if (is_one_of(binary_operator, {"+", "-"})) return 4;
  return is_one_of(binary_operator, {"*", "/", "%"}) ? 5 : 0;
}

size_t macro_variables(const Expression& method) {
  if (method.kind != Kind::method) return 0;
  const size_t count = method.operands.size() - 1;
  if (is_one_of(method.text, {"all", "exists", "exists_one", "existsOne"}))
    return count == 2 || count == 3 ? count - 1 : 0;
  if (is_one_of(method.text, {"filter", "sortBy", "optMap", "optFlatMap"})) return count == 2 ? 1 : 0;
  if (method.text == "map") return count == 2 || count == 3 ? 1 : 0;
  const bool transforms = is_one_of(method.text, {"transformList", "transformMap", "transformMapEntry"});
  return transforms && (count == 3 || count == 4) ? 2 : 0;
}

std::string dotted_name(const Expression& expression) {
  if (expression.kind == Kind::name) return expression.text;
  if (expression.kind != Kind::select || expression.optional) return "";
  const std::string prefix = dotted_name(expression.operands[0]);
  return prefix.empty() ? "" : prefix + "." + expression.text;
}

}  // namespace kw::cel
