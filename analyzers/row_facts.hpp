#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analyzers/history/setters.hpp"
#include "analyzers/identity/identities.hpp"
#include "analyzers/rules/subject.hpp"

namespace kw::analyzers {

// Keys of the things that a verdict can depend on.
int64_t object_lookup(const ObjectKey& key);
int64_t resource_lookup(const ObjectKey& key);  // every object of the key's cluster and resource
int64_t grants_lookup(std::string_view cluster, std::string_view username);
// A count that reached its limit changes only when a mark is withdrawn, so it is noted under a key of its own.
constexpr int64_t saturated_lookup(int64_t mark) { return ~mark; }

// Answers rules' questions about one stored row, and notes what the answers rested on.
// Also serves to replay stored rows through other rules: see `target()`.
class RowFacts : public rules::Facts {
 public:
  RowFacts(History& history, const Identities& identities, const Row& row);
  // For a row that the index does not hold.
  RowFacts(History& history, const Identities& identities, Row row, ObjectKey key, Actor actor);

  // The views last as long as this.
  rules::Target target() const;
  const ObjectKey& key() const { return key_; }
  const Revision& revision();
  bool has_opened_revision() const { return revision_.has_value(); }

  // From now on, answers for the writes that the log missed before this row.
  void turn_to_missed_writes();

  const std::vector<Lookup>& lookups() const { return lookups_; }
  const std::vector<int64_t>& marks() const { return marks_; }

  std::optional<Value> object() override;
  std::optional<Value> old_object() override;
  std::optional<Value> changes() override;
  Value event() override;
  Value actor() override;
  Value granted_by() override;
  Value last_set_by(std::string_view pointer) override;
  Value get(std::string_view group, std::string_view resource, std::string_view ns, std::string_view name) override;
  List list(std::string_view group, std::string_view resource, std::string_view ns) override;
  List grants_used() override;
  void mark(std::string_view key) override;
  int64_t count_marks(std::string_view key, Duration within, int64_t limit) override;

 private:
  List live_objects(const ObjectKey& pattern);
  int64_t mark_key(std::string_view key) const;

  History& history_;
  const Identities& identities_;
  Row row_;
  ObjectKey key_;
  Actor actor_;
  bool missed_ = false;
  std::optional<Revision> revision_;
  std::optional<Value> changes_;
  std::optional<Setters> setters_;
  std::vector<Lookup> lookups_;
  std::vector<int64_t> marks_;
};

}  // namespace kw::analyzers
