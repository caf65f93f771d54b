#pragma once

#include <string_view>

#include "core/value.hpp"

// Reads metadata.managedFields. An entry is {"manager", "operation", "subresource", "time", "fieldsV1"}.
namespace kw::analyzers {

const List& managed_entries(const Value& object);

// The entries that own the field at `pointer`, something below it, or the atomic value that holds it.
List owners_of(const Value& object, std::string_view pointer);

// The entries of `after` that show a write since `before`: new ones, and those with a new time or more fields.
List entries_written_since(const Value& before, const Value& after);

// `object` without the fields that only `manager` had applied and that `config` no longer has,
// which is what server-side apply removes.
Value drop_abandoned_fields(const Value& object, const Value& config, std::string_view manager);

}  // namespace kw::analyzers
