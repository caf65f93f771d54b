#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analyzers/cel/program.hpp"

namespace kw::cel {

struct Token {
  enum class Kind : uint8_t { end, word, quoted_word, number, string, bytes, symbol };

  Kind kind = Kind::end;
  std::string_view text;  // as written
  std::string content;    // of a string, bytes or quoted word, unescaped
  size_t offset = 0;
};

// Splits an expression into tokens. Throws CompileError.
class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token next();

 private:
  void skip_blanks();
  void read_number();
  void read_quoted_word(Token& token);
  void read_string(Token& token, bool raw);
  void read_escape(Token& token);
  uint32_t read_digits(size_t count, int base);
  bool take(std::string_view text);
  char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }

  std::string_view source_;
  size_t at_ = 0;
};

CompileError error_at(std::string_view source, size_t offset, std::string problem);

}  // namespace kw::cel
