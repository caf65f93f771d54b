#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/row_facts.hpp"

namespace kw::admission {

// Someone who is about to write.
struct Proposer {
  std::string name = "you";
  std::vector<std::string> groups;
  Origin origin = Origin::manual;
};

struct Proposal {
  ObjectKey key;
  std::string version;
  RowId previous = 0;               // the object's latest revision, if it has one
  std::optional<Value> old_object;  // null for a create; empty if the log does not show it
  std::optional<Value> object;
  Value patch;  // what `kubectl apply` would send; null for a plain create or update
};

// A write that has not happened, on the last known state. Look-ups find `pending` objects before logged ones.
class ProposedWrite final : public analyzers::RowFacts {
 public:
  using Pending = std::map<ObjectKey, Value>;

  // `pending` outlives this.
  ProposedWrite(analyzers::History& history, const analyzers::Identities& identities, Proposal proposal,
                const Proposer& proposer, const Pending& pending);

  std::optional<Value> object() override { return proposal_.object; }
  std::optional<Value> old_object() override { return proposal_.old_object; }
  std::optional<Value> changes() override;
  Value event() override;
  Value get(std::string_view group, std::string_view resource, std::string_view ns, std::string_view name) override;
  List list(std::string_view group, std::string_view resource, std::string_view ns) override;

 private:
  Proposal proposal_;
  const Pending& pending_;
};

// A write that would leave the object as it last stood by `time`. Empty if there was no such object.
std::optional<Proposal> last_state(analyzers::History& history, ObjectId object, Time time);

}  // namespace kw::admission
