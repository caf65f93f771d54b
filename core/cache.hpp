#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <utility>

namespace kw {

// Remembers recently used entries, at a total cost of at most about twice `budget`: when the current generation has
// spent the budget, the one before it is dropped. A returned pointer lasts until the next call.
template <class Key, class Item>
class Cache {
 public:
  explicit Cache(size_t budget) : budget_(budget) {}

  template <class Lookup>
  Item* find(const Lookup& key) {
    if (const auto found = current_.find(key); found != current_.end()) return &found->second.item;
    const auto found = previous_.find(key);
    if (found == previous_.end()) return nullptr;
    auto node = previous_.extract(found);
    return &put(node.key(), std::move(node.mapped().item), node.mapped().cost);
  }

  Item& put(const Key& key, Item item, size_t cost = 1) {
    if (spent_ + cost > budget_) {
      previous_ = std::exchange(current_, {});
      current_.reserve(previous_.size());
      spent_ = 0;
    }
    spent_ += cost;
    return current_.insert_or_assign(key, Entry{std::move(item), cost}).first->second.item;
  }

  // The entry for `key`, from `load()` if there is none.
  template <class Load>
  Item& get(const Key& key, Load load) {
    Item* found = find(key);
    return found != nullptr ? *found : put(key, load());
  }

  void erase(const Key& key) {
    current_.erase(key);
    previous_.erase(key);
  }

  void clear() {
    current_.clear();
    previous_.clear();
    spent_ = 0;
  }

 private:
  struct Entry {
    Item item;
    size_t cost;
  };

  absl::flat_hash_map<Key, Entry> current_, previous_;
  size_t budget_;
  size_t spent_ = 0;
};

}  // namespace kw
