#pragma once

#include <string>
#include <vector>

#include "api/query/parameters.hpp"
#include "api/query/session.hpp"
#include "store/query/objects.hpp"

namespace kw::api {

// The one object that `resource`, `name`, `namespace` and `cluster` name. Throws StatusError that lists the choices if
// several fit, or the nearest if none does.
store::KnownObject named_object(Session& session, const Parameters& parameters);

// {"cluster", "object"}
Value object_record(const ObjectKey& key);

// An object as it stood at `at`, or as it last stood.
struct Snapshot {
  Row row;  // the write that led to it
  Value object;
  bool exact = false;
  bool deleted = false;
  std::vector<std::string> warnings;
};

// Throws StatusError if the object did not exist then, or the log never shows it.
Snapshot snapshot_of(Session& session, const store::KnownObject& object, const Parameters& parameters);

// Without the status and what the apiserver sets, so that it can be applied again.
Value manifest_of(const Value& object);

}  // namespace kw::api
