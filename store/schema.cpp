#include "store/schema.hpp"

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

}  // namespace kw::store
