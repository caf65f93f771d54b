#include "ingest/split/scanner.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/json.hpp"
#include "ingest/split/wide_bytes.hpp"

namespace kw::ingest {
namespace {

std::string random_text(std::mt19937& random, std::string_view letters, size_t length) {
  std::string text(length, ' ');
  for (char& letter : text) letter = letters[random() % letters.size()];
  return text;
}

Value random_value(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 5 == 0) return random_text(random, "{}[]\"\\\\a", random() % 8);
  Members members;
  List items;
  const bool is_map = random() % 3 == 0;
  for (auto count = random() % 4; count > 0; --count) {
    items.push_back(random_value(random, depth - 1));
    members.push_back({random_text(random, "}\\k", 2), items.back()});
  }
  return is_map ? Value::map(members) : Value::list(items);
}

TEST(ValueScanner, FindsTheEndHoweverTheTextArrives) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::string value = to_json(random_value(random, 9));
    const std::string text = value + random_text(random, "{}[]\"\\", 100);
    ValueScanner scanner;
    std::optional<Extent> extent;
    for (size_t arrived = 1; !extent && arrived < text.size() + 200; arrived += 1 + random() % 150) {
      extent = scanner.scan(std::string_view(text).substr(0, arrived));
    }
    ASSERT_EQ(extent.value_or(Extent()).length, value.size()) << text;
    ASSERT_TRUE(extent.value_or(Extent()).closed) << text;
  }
}

TEST(WideBytes, EverySearchFindsTheSameBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string block = random_text(random, "ab\xff\x01", wide_bytes);
    uint64_t expected = 0;
    for (size_t at = 0; at < wide_bytes; ++at) expected |= block[at] == 'a' || block[at] == '\xff' ? 1ULL << at : 0;
    ASSERT_EQ(PortableSearch::either(block.data(), 'a', '\xff'), expected);
    ASSERT_EQ(with_best_search([&](auto search) { return search.either(block.data(), 'a', '\xff'); }), expected);
  }
}

TEST(WideBytes, FindWordAgreesWithFind) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = random_text(random, "abc", random() % 300);
    const std::string word = random_text(random, "abc", 1 + random() % 6);
    const size_t from = random() % 100;
    ASSERT_EQ(find_word(text, word, from), text.find(word, from)) << word << " in " << text;
  }
}

}  // namespace
}  // namespace kw::ingest
