#pragma once

#include "store/sql.hpp"

namespace kw::store {

constexpr int format_version = 1;

// Throws, leaving the file as it is, unless it is a kubewitness database of this format.
void require_format(Connection& db);

// The same, but first lays out the tables in an empty file.
void create_or_require_format(Connection& db);

// Each table, index or view that is missing or defined otherwise than in schema.sql, and each trigger, as a sentence.
std::vector<std::string> schema_differences(Connection& db);

}  // namespace kw::store
