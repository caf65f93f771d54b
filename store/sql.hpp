#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "core/time.hpp"
#include "core/value.hpp"

struct sqlite3_stmt;

// SQLite with owned handles, cached statements and exceptions. Only store/ writes SQL.
namespace kw::store {

// A statement ran past Connection::set_deadline.
class TimedOut : public Error {
 public:
  TimedOut() : Error("the query ran past its time limit; narrow it with --since or another filter") {}
};

// Bytes that outlive the query.
struct Blob {
  std::string_view bytes;
};

// Text that outlives the query, and so needs no copy.
struct Borrowed {
  std::string_view text;
};

// One run of a statement. Other bound text is copied. Column views last until the next step.
class Query {
 public:
  Query(Query&& other) noexcept;
  ~Query();

  // Each binds the next parameter.
  Query& bind(int64_t number);
  Query& bind(std::string_view text);
  Query& bind(Borrowed text);
  Query& bind(Blob blob);
  Query& bind(std::nullopt_t);
  template <class Enum>
    requires std::is_enum_v<Enum>
  Query& bind(Enum value) {
    return bind(static_cast<int64_t>(value));
  }
  template <class... Args>
  void bind_each(const Args&... args) {
    (bind(args), ...);
  }
  Query& bind_all(const List& integers_and_strings);

  // Whether there is another row.
  bool step();

  bool is_null(int column) const;
  int64_t integer(int column) const;
  std::string_view text(int column) const;  // blobs too
  std::string string(int column) const { return std::string(text(column)); }

  // `read(*this)` for each remaining row.
  template <class Read>
  auto collect(Read read) {
    std::vector<std::invoke_result_t<Read, const Query&>> rows;
    while (step()) rows.push_back(read(*this));
    return rows;
  }
  std::vector<int64_t> integers();
  // The first column of the first row, unless there is none or it is null.
  std::optional<int64_t> first_integer();
  std::optional<std::string> first_string();

 private:
  friend class Connection;
  Query(sqlite3_stmt* statement, std::vector<sqlite3_stmt*>& idle) : statement_(statement), idle_(&idle) {}

  sqlite3_stmt* statement_;
  std::vector<sqlite3_stmt*>* idle_;  // where the statement goes back to
  int bound_ = 0;
};

// One thread at a time.
class Connection {
 public:
  enum class Mode : uint8_t { read, write };

  Connection(const std::string& path, Mode mode);
  ~Connection();

  template <class... Args>
  Query query(std::string_view sql, const Args&... args) {
    Query query = prepare(sql);
    query.bind_each(args...);
    return query;
  }

  // Runs one statement, and returns how many rows it changed.
  template <class... Args>
  int64_t run(std::string_view sql, const Args&... args) {
    query(sql, borrow(args)...).step();
    return changes();
  }

  void run_script(const std::string& sql);
  int64_t last_row_id() const;
  bool in_transaction() const;
  const std::string& path() const;

  // Statements throw TimedOut after this moment. Work between statements calls `check_deadline`.
  void set_deadline(Time deadline);
  void check_deadline() const;

 private:
  template <class Arg>
  static auto borrow(const Arg& arg) {
    if constexpr (std::is_convertible_v<Arg, std::string_view>) {
      return Borrowed{arg};
    } else {
      return arg;
    }
  }

  Query prepare(std::string_view sql);
  int64_t changes() const;

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kw::store
