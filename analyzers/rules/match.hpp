#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/rules/subject.hpp"

// What a rule applies to, decided without CEL and without opening a body.
namespace kw::rules {

class Node;

template <class Enum>
class EnumSet {
 public:
  EnumSet() = default;
  EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) insert(value);
  }

  void insert(Enum value) { bits_ |= 1U << static_cast<unsigned>(value); }
  void insert(EnumSet others) { bits_ |= others.bits_; }
  bool contains(Enum value) const { return (bits_ >> static_cast<unsigned>(value) & 1U) != 0; }
  bool empty() const { return bits_ == 0; }

 private:
  uint32_t bits_ = 0;
};

// Each part may be "*". The core group is "". The subresource "" also takes in "scale", which edits the parent.
struct ResourcePattern {
  std::string group, resource, subresource;

  bool matches(const Target& target) const;
};

// kubectl's spelling: "pods", "deployments.apps", "pods/exec", "*.apps", "*" (any group), "*/*", and "*.core".
ResourcePattern parse_resource(std::string_view text);
std::string to_string(const ResourcePattern& pattern);

struct Match {
  std::vector<ResourcePattern> resources;
  std::vector<ResourcePattern> except_resources;
  // With operations a match is on edits, which verbs may narrow. With verbs alone it is on requests of any kind.
  EnumSet<Operation> operations;
  EnumSet<Verb> verbs;
  EnumSet<Origin> origins = {Origin::controller, Origin::automation, Origin::manual};
  bool missed_writes = true;  // which have no origin
  bool control_plane = true;
  // For a match on edits, `denied` means denied by admission.
  EnumSet<Outcome> outcomes = {Outcome::applied, Outcome::denied};

  bool on_edits() const { return !operations.empty(); }
  bool matches(const Target& target) const;
};

// Rules out, in a few instructions, most targets that none of several matches takes.
class MatchFilter {
 public:
  void add(const Match& match);
  bool may_match(const Target& target) const;

 private:
  // The three origins, then these.
  static constexpr size_t missed_write = 3, control_plane = 4, callers = 5;
  static constexpr size_t outcomes = static_cast<size_t>(Outcome::failed) + 1;
  struct Actions {
    EnumSet<Operation> edits;
    EnumSet<Verb> requests;
  };

  std::array<std::array<Actions, outcomes>, callers> actions_;
};

// One entry of a rule's `match`. Throws Error.
Match parse_match(const Node& entry);
// "create", "update" or "delete". Throws Error.
Operation parse_operation(std::string_view name);

// "create", "update", "delete", or "".
std::string_view name_of(Operation operation);

}  // namespace kw::rules
