#pragma once

#include <string>

#include "core/cache.hpp"
#include "core/index.hpp"
#include "store/archive.hpp"
#include "store/sql.hpp"

namespace kw::store {

// For "SELECT {row_columns} FROM requests", whose rows `read_row` reads.
constexpr std::string_view row_columns =
    "requests.id, time, tie, kind, object, actor, requests.origin, verb, api_version, subresource, code, outcome, "
    "effect,"
    " uid, version, base_version, generation, previous, gap, shown";
Row read_row(const Query& query);

// Throws Error, saying how to make one, if there is no file at `path`. Returns `path`.
std::string require_database(const std::string& path);

// A database as it stood when this was made. It keeps the write-ahead log from shrinking, so let it go soon.
// One thread at a time; any number may be open, beside the one Writer.
class Reader : public virtual Past {
 public:
  explicit Reader(const std::string& path);

  // For the other files of store/, which hold the SQL of particular queries.
  Connection& db() { return db_; }
  Archive& archive() { return archive_; }

  std::string event_text(RowId id) override;
  std::optional<Row> row(RowId id) override;
  std::vector<Row> revisions(const RowRange& range) override;
  ObjectKey object(ObjectId id) override;
  std::vector<ObjectId> find_objects(const ObjectKey& pattern) override;
  std::shared_ptr<const Caller> caller(CallerId id) override;
  Actor actor(ActorId id) override;
  std::vector<Access> accesses(Access::Kind kind, const std::string& cluster, const std::string& target, Time since,
                               Time until) override;
  std::vector<std::string> grants(const std::string& cluster, std::string_view username, Time before) override;
  int64_t count_marks(int64_t key, Time since, Moment before, int64_t limit) override;

  std::optional<CallerId> find_caller(const Caller& caller);
  std::optional<std::string> position(const std::string& source);

 protected:
  Reader(const std::string& path, Connection::Mode mode);

  static constexpr std::string_view access_columns = "kind, cluster, target, opened, closed, caller, audit_id";
  static Access read_access(const Query& query);
  static int64_t caller_hash(const Caller& caller);

 private:
  static constexpr size_t cached_identities = 1024;

  Connection db_;
  Archive archive_{db_};
  Cache<CallerId, std::shared_ptr<const Caller>> callers_{cached_identities};
  Cache<ActorId, Actor> actors_{cached_identities};
};

}  // namespace kw::store
