#include "store/reader.hpp"

#include <filesystem>

#include "core/json.hpp"
#include "store/compression.hpp"
#include "store/schema.hpp"

namespace kw::store {

std::string require_database(const std::string& path) {
  if (std::filesystem::exists(path)) return path;
  throw Error("there is no database at {}; run `kubewitness ingest` first, or name one with --db", path);
}

Row read_row(const Query& query) {
  return {.id = query.integer(0),
          .time = query.integer(1),
          .tie = static_cast<uint16_t>(query.integer(2)),
          .kind = static_cast<RowKind>(query.integer(3)),
          .object = query.integer(4),
          .actor = query.integer(5),
          .origin = static_cast<Origin>(query.integer(6)),
          .verb = static_cast<Verb>(query.integer(7)),
          .api_version = query.string(8),
          .subresource = query.string(9),
          .code = static_cast<int>(query.integer(10)),
          .outcome = static_cast<Outcome>(query.integer(11)),
          .effect = static_cast<Effect>(query.integer(12)),
          .shown = static_cast<Shown>(query.integer(19)),
          .uid = static_cast<int32_t>(query.integer(13)),
          .version = query.integer(14),
          .base_version = query.integer(15),
          .generation = query.integer(16),
          .previous = query.integer(17),
          .gap = query.integer(18) != 0};
}

Reader::Reader(const std::string& path) : Reader(require_database(path), Connection::Mode::read) {
  db_.run("BEGIN");
  require_format(db_);
}

Reader::Reader(const std::string& path, Connection::Mode mode) : db_(path, mode) {}

Access Reader::read_access(const Query& query) {
  return {static_cast<Access::Kind>(query.integer(0)),
          query.string(1),
          query.string(2),
          query.integer(3),
          query.integer(4),
          query.integer(5),
          query.string(6)};
}

int64_t Reader::caller_hash(const Caller& caller) { return static_cast<int64_t>(quick_hash(caller.key)); }

std::string Reader::event_text(RowId id) {
  if (auto kept = db_.query("SELECT event FROM kept_states WHERE row = ?", id).first_string()) return decompress(*kept);
  const auto block = archive_.block_of(seq_of(id));
  return block->text(seq_of(id) - block->first_seq());
}

std::optional<Row> Reader::row(RowId id) {
  static const std::string sql = fmt::format("SELECT {} FROM requests WHERE id = ?", row_columns);
  Query query = db_.query(sql, id);
  return query.step() ? std::optional(read_row(query)) : std::nullopt;
}

std::vector<Row> Reader::revisions(const RowRange& range) {
  static const std::string select = fmt::format("SELECT {} FROM requests WHERE object = ? AND effect > 0", row_columns);
  static const std::string before = select + " AND time <= ? ORDER BY time DESC LIMIT ?";
  static const std::string after = select + " AND time > ? ORDER BY time LIMIT ?";
  return db_.query(range.side == RowRange::Side::after ? after : before, range.object, range.time, range.limit)
      .collect(read_row);
}

ObjectKey Reader::object(ObjectId id) {
  Query query = db_.query("SELECT cluster, api_group, resource, namespace, name FROM objects WHERE id = ?", id);
  if (!query.step()) throw Error("database {}: object {} is missing", db_.path(), id);
  return {query.string(0), query.string(1), query.string(2), query.string(3), query.string(4)};
}

std::vector<ObjectId> Reader::find_objects(const ObjectKey& pattern) {
  std::string sql = "SELECT id FROM objects WHERE resource = ? AND api_group = ? AND cluster = ?";
  List values = {pattern.resource, pattern.group, pattern.cluster};
  if (!pattern.ns.empty() || !pattern.name.empty()) {
    sql += " AND namespace = ?";
    values.emplace_back(pattern.ns);
  }
  sql += pattern.name.empty() ? " AND name != ?" : " AND name = ?";
  values.emplace_back(pattern.name);
  return db_.query(sql + " ORDER BY namespace, name").bind_all(values).integers();
}

std::shared_ptr<const Caller> Reader::caller(CallerId id) {
  return callers_.get(id, [&] {
    return parse_caller(db_.query("SELECT key FROM callers WHERE id = ?", id).first_string().value_or(""));
  });
}

std::optional<CallerId> Reader::find_caller(const Caller& caller) {
  return db_.query("SELECT id FROM callers WHERE hash = ? AND key = ?", caller_hash(caller), caller.key)
      .first_integer();
}

Actor Reader::actor(ActorId id) {
  return actors_.get(id, [&] {
    Query query = db_.query("SELECT caller, origin, record FROM actors WHERE id = ?", id);
    if (!query.step()) throw Error("database {}: actor {} is missing", db_.path(), id);
    return Actor{query.integer(0), static_cast<Origin>(query.integer(1)), parse_json(query.text(2))};
  });
}

std::vector<Access> Reader::accesses(Access::Kind kind, const std::string& cluster, const std::string& target,
                                     Time since, Time until) {
  static const std::string sql = fmt::format(
      "SELECT {} FROM accesses WHERE target = ? AND kind = ? AND cluster = ? AND opened BETWEEN ? AND ?"
      " ORDER BY opened, audit_id",
      access_columns);
  return db_.query(sql, target, kind, cluster, since, until).collect(read_access);
}

std::vector<std::string> Reader::grants(const std::string& cluster, std::string_view username, Time before) {
  return db_
      .query("SELECT reason FROM grants WHERE username = ? AND cluster = ? AND first_time < ? ORDER BY reason",
             username, cluster, before)
      .collect([](const Query& row) { return row.string(0); });
}

int64_t Reader::count_marks(int64_t key, Time since, Moment before, int64_t limit) {
  return db_
      .query("SELECT count(*) FROM (SELECT 1 FROM marks WHERE key = ? AND time >= ? AND (time, tie) < (?, ?) LIMIT ?)",
             key, since, before.time, before.tie, limit)
      .first_integer()
      .value_or(0);
}

std::optional<std::string> Reader::position(const std::string& source) {
  return db_.query("SELECT position FROM positions WHERE source = ?", source).first_string();
}

}  // namespace kw::store
