#include "analyzers/cel/lexer.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "analyzers/cel/unicode.hpp"
#include "core/text.hpp"

namespace kw::cel {
namespace {

bool is_word_character(char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

}  // namespace

CompileError error_at(std::string_view source, size_t offset, std::string problem) {
  const std::string_view before = source.substr(0, offset);
  const auto line = std::count(before.begin(), before.end(), '\n') + 1;
  const size_t column = count_characters(before.substr(before.rfind('\n') + 1)) + 1;
  return {static_cast<int>(line), static_cast<int>(column), std::move(problem)};
}

Token Lexer::next() {
  skip_blanks();
  Token token{.offset = at_};
  if (at_ == source_.size()) return token;

  const bool bytes = absl::ascii_tolower(peek()) == 'b';
  const bool raw = absl::ascii_tolower(peek(bytes)) == 'r';
  if (is_quote(peek(bytes + raw))) {
    at_ += bytes + raw;
    token.kind = bytes ? Token::Kind::bytes : Token::Kind::string;
    read_string(token, raw);
  } else if (absl::ascii_isdigit(peek(peek() == '.'))) {
    token.kind = Token::Kind::number;
    read_number();
  } else if (is_word_character(peek())) {
    token.kind = Token::Kind::word;
    while (is_word_character(peek())) ++at_;
  } else if (peek() == '`') {
    read_quoted_word(token);
  } else {
    token.kind = Token::Kind::symbol;
    if (!take("&&") && !take("||") && !take("==") && !take("!=") && !take("<=") && !take(">=")) {
      at_ += first_character(source_.substr(at_)).size();
    }
  }
  token.text = source_.substr(token.offset, at_ - token.offset);
  return token;
}

bool Lexer::take(std::string_view text) {
  const bool found = source_.substr(at_).starts_with(text);
  if (found) at_ += text.size();
  return found;
}

void Lexer::skip_blanks() {
  while (true) {
    while (absl::ascii_isspace(peek())) ++at_;
    if (!take("//")) return;
    at_ = std::min(source_.find('\n', at_), source_.size());
  }
}

void Lexer::read_number() {
  const auto skip_digits = [&] {
    while (absl::ascii_isdigit(peek())) ++at_;
  };
  if (absl::ascii_isxdigit(peek(2)) && take("0x")) {
    while (absl::ascii_isxdigit(peek())) ++at_;
  } else {
    skip_digits();
    if (absl::ascii_isdigit(peek(1)) && take(".")) skip_digits();
    const size_t marks = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (absl::ascii_tolower(peek()) == 'e' && absl::ascii_isdigit(peek(marks))) {
      at_ += marks;
      skip_digits();
    }
  }
  if (absl::ascii_tolower(peek()) == 'u') ++at_;
}

void Lexer::read_quoted_word(Token& token) {
  const size_t end = source_.find_first_of("`\n", at_ + 1);
  if (end == std::string_view::npos || source_[end] != '`') throw error_at(source_, at_, "this ` is never closed");
  token.kind = Token::Kind::quoted_word;
  token.content = source_.substr(at_ + 1, end - at_ - 1);
  at_ = end + 1;
}

void Lexer::read_string(Token& token, bool raw) {
  const bool triple = peek(1) == peek() && peek(2) == peek();
  const std::string_view quote = source_.substr(at_, triple ? 3 : 1);
  at_ += quote.size();
  while (!take(quote)) {
    if (at_ == source_.size() || (!triple && (peek() == '\n' || peek() == '\r'))) {
      throw error_at(source_, token.offset, "this string is never closed");
    }
    if (take("\r\n") || take("\r")) {
      token.content += '\n';
    } else if (!raw && take("\\")) {
      read_escape(token);
    } else {
      token.content += source_[at_++];
    }
  }
}

void Lexer::read_escape(Token& token) {
  constexpr std::string_view letters = "abfnrtv\\?\"'`";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\?\"'`";
  const size_t backslash = at_ - 1;
  const bool bytes = token.kind == Token::Kind::bytes;
  uint32_t code = 0;
  if (const size_t index = letters.find(peek()); index != std::string_view::npos) {
    code = static_cast<unsigned char>(meanings[index]);
    ++at_;
  } else if (peek() >= '0' && peek() <= '3') {
    code = read_digits(3, 8);
  } else if (take("x") || take("X")) {
    code = read_digits(2, 16);
  } else if (!bytes && take("u")) {
    code = read_digits(4, 16);
  } else if (!bytes && take("U")) {
    code = read_digits(8, 16);
  } else {
    throw error_at(source_, backslash,
                   fmt::format("unknown escape '\\{}'; double the backslash, or use a raw string such as r'\\d'",
                               printable(first_character(source_.substr(at_)))));
  }
  if (bytes) {
    token.content += static_cast<char>(code);
  } else if (!append_character(token.content, code)) {
    throw error_at(source_, backslash, "this escape names no Unicode character");
  }
}

uint32_t Lexer::read_digits(size_t count, int base) {
  const std::string_view digits = source_.substr(at_, count);
  uint32_t code = 0;
  if (digits.size() != count || std::from_chars(digits.begin(), digits.end(), code, base).ptr != digits.end()) {
    throw error_at(source_, at_, fmt::format("this escape needs {} digits", count));
  }
  at_ += count;
  return code;
}

}  // namespace kw::cel
