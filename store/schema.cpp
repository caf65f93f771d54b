#include "store/schema.hpp"

#include <re2/re2.h>

#include "core/asset.hpp"

namespace kw::assets {
std::vector<Asset> tables();
}

namespace kw::store {
namespace {

constexpr int64_t application_id = 0x4b574954;  // "KWIT"

int64_t pragma(Connection& db, std::string_view name) {
  return db.query(fmt::format("PRAGMA {}", name)).first_integer().value_or(0);
}

}  // namespace

void require_format(Connection& db) {
  if (pragma(db, "application_id") != application_id) throw Error("{} is not a kubewitness database", db.path());
  if (const int64_t found = pragma(db, "user_version"); found != format_version) {
    throw Error("{} has format {}, and this kubewitness reads format {}; upgrade kubewitness", db.path(), found,
                format_version);
  }
}

void create_or_require_format(Connection& db) {
  if (db.query("SELECT count(*) FROM sqlite_schema").first_integer() == 0) {
    db.run_script(
        fmt::format("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                    "BEGIN; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT;",
                    assets::tables().front().content, application_id, format_version));
  }
  require_format(db);
}

// SQLite keeps each definition as it was written.
std::vector<std::string> schema_differences(Connection& db) {
  std::vector<std::string> differences;
  const std::string script(assets::tables().front().content);
  static const RE2 definition(R"((?sm)^(CREATE [A-Z ]+ ([a-z_]+).*?);$)");
  re2::StringPiece rest(script);
  for (std::string sql, name; RE2::FindAndConsume(&rest, definition, &sql, &name);) {
    const auto found = db.query("SELECT sql FROM sqlite_schema WHERE name = ?", name).first_string();
    if (found != sql) differences.push_back(fmt::format("'{}' was {}", name, found ? "redefined" : "dropped"));
  }
  for (Query triggers = db.query("SELECT name FROM sqlite_schema WHERE type = 'trigger'"); triggers.step();) {
    differences.push_back(fmt::format("the trigger '{}' was added", triggers.text(0)));
  }
  return differences;
}

}  // namespace kw::store
