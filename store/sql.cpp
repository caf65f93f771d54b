#include "store/sql.hpp"

#include <absl/container/node_hash_map.h>
#include <sqlite3.h>

#include <filesystem>
#include <system_error>

namespace kw::store {
namespace {

constexpr int busy_timeout_ms = 10'000;
constexpr int steps_between_deadline_checks = 20'000;

[[noreturn]] void fail(sqlite3* db) {
  if (sqlite3_errcode(db) == SQLITE_INTERRUPT) throw TimedOut();
  const bool from_system = sqlite3_errcode(db) == SQLITE_IOERR || sqlite3_errcode(db) == SQLITE_CANTOPEN;
  throw Error("database {}: {}{}", sqlite3_db_filename(db, "main"), sqlite3_errmsg(db),
              from_system ? fmt::format(" ({})", std::generic_category().message(sqlite3_system_errno(db))) : "");
}

void check(sqlite3_stmt* statement, int result) {
  if (result != SQLITE_OK) fail(sqlite3_db_handle(statement));
}

// SQLite takes a null pointer for NULL, not for "".
const char* data_of(std::string_view text) { return text.empty() ? "" : text.data(); }

}  // namespace

Query::Query(Query&& other) noexcept
    : statement_(std::exchange(other.statement_, nullptr)), idle_(other.idle_), bound_(other.bound_) {}

Query::~Query() {
  if (statement_ == nullptr) return;
  sqlite3_reset(statement_);
  idle_->push_back(statement_);
}

Query& Query::bind(int64_t number) {
  check(statement_, sqlite3_bind_int64(statement_, ++bound_, number));
  return *this;
}

Query& Query::bind(std::string_view text) {
  check(statement_, sqlite3_bind_text64(statement_, ++bound_, data_of(text), text.size(),
                                        text.empty() ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8));
  return *this;
}

Query& Query::bind(Borrowed text) {
  check(statement_,
        sqlite3_bind_text64(statement_, ++bound_, data_of(text.text), text.text.size(), SQLITE_STATIC, SQLITE_UTF8));
  return *this;
}

Query& Query::bind(Blob blob) {
  check(statement_, sqlite3_bind_blob64(statement_, ++bound_, data_of(blob.bytes), blob.bytes.size(), SQLITE_STATIC));
  return *this;
}

Query& Query::bind(std::nullopt_t) {
  check(statement_, sqlite3_bind_null(statement_, ++bound_));
  return *this;
}

Query& Query::bind_all(const List& integers_and_strings) {
  for (const Value& value : integers_and_strings) value.is_string() ? bind(value.as_string()) : bind(value.as_int());
  return *this;
}

bool Query::step() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) fail(sqlite3_db_handle(statement_));
  return result == SQLITE_ROW;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }

int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

std::vector<int64_t> Query::integers() {
  return collect([](const Query& row) { return row.integer(0); });
}

std::optional<int64_t> Query::first_integer() {
  return step() && !is_null(0) ? std::optional(integer(0)) : std::nullopt;
}

std::optional<std::string> Query::first_string() {
  return step() && !is_null(0) ? std::optional(string(0)) : std::nullopt;
}

struct Connection::State {
  ~State() {
    for (const auto& [sql, statements] : idle) {
      for (sqlite3_stmt* statement : statements) sqlite3_finalize(statement);
    }
    sqlite3_close(db);
  }

  sqlite3* db = nullptr;
  std::string path;
  Time deadline = latest_time;
  absl::node_hash_map<std::string, std::vector<sqlite3_stmt*>> idle;  // by SQL; several where queries nest
};

Connection::Connection(const std::string& path, Mode mode) : state_(std::make_unique<State>()) {
  // Counting allocations takes a lock on each of them.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  state_->path = path;
  const int flags = (mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_NOMUTEX;
  // An absolute path cannot be taken for a URI or ":memory:".
  if (sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &state_->db, flags, nullptr) != SQLITE_OK) {
    throw Error("cannot open {}: {}", path, std::generic_category().message(sqlite3_system_errno(state_->db)));
  }
  sqlite3_busy_timeout(state_->db, busy_timeout_ms);
}

Connection::~Connection() = default;

Query Connection::prepare(std::string_view sql) {
  std::vector<sqlite3_stmt*>& idle = state_->idle[absl::string_view(sql.data(), sql.size())];
  sqlite3_stmt* statement = nullptr;
  if (!idle.empty()) {
    statement = idle.back();
    idle.pop_back();
  } else if (sqlite3_prepare_v3(state_->db, sql.data(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                                &statement, nullptr) != SQLITE_OK) {
    fail(state_->db);
  }
  return {statement, idle};
}

void Connection::run_script(const std::string& sql) {
  if (sqlite3_exec(state_->db, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail(state_->db);
}

int64_t Connection::changes() const { return sqlite3_changes64(state_->db); }

int64_t Connection::last_row_id() const { return sqlite3_last_insert_rowid(state_->db); }

bool Connection::in_transaction() const { return sqlite3_get_autocommit(state_->db) == 0; }

const std::string& Connection::path() const { return state_->path; }

void Connection::set_deadline(Time deadline) {
  state_->deadline = deadline;
  const auto is_late = [](void* state) { return now() > static_cast<State*>(state)->deadline ? 1 : 0; };
  sqlite3_progress_handler(state_->db, steps_between_deadline_checks, is_late, state_.get());
}

void Connection::check_deadline() const {
  if (now() > state_->deadline) throw TimedOut();
}

}  // namespace kw::store
