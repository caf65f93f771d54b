#include "store/backup.hpp"

#include <filesystem>

#include "core/files.hpp"
#include "store/reader.hpp"

namespace kw::store {

void back_up(const std::string& db, const std::string& copy) {
  Reader reader(db);
  if (std::filesystem::exists(copy)) throw Error("{} exists already; name a new file", copy);
  // Under another name until it is whole, so that a failed backup never passes for a good one.
  const std::string draft = std::filesystem::absolute(copy + ".partial");
  write_private_file(draft, "");
  try {
    reader.db().run_script("COMMIT; PRAGMA synchronous = FULL");
    reader.db().run("VACUUM INTO ?", draft);
  } catch (...) {
    std::filesystem::remove(draft);
    throw;
  }
  std::filesystem::rename(draft, copy);
}

}  // namespace kw::store
