#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/row.hpp"

// The analyzers' view of the store. One thread at a time uses an instance.
namespace kw {

// Who is behind a caller's requests at some time.
struct Actor {
  CallerId caller = 0;
  Origin origin = Origin::manual;
  Value record;  // the `actor` of a record; see docs/classification.md
};

// A token that a request minted, or a shell that it opened.
struct Access {
  enum class Kind : uint8_t { token, shell };

  Kind kind = Kind::token;
  std::string cluster;
  std::string target;  // the token's credential id, or the pod as "NAMESPACE/NAME"
  Time opened = 0;
  Time closed = latest_time;
  CallerId caller = 0;
  std::string audit_id;
};

// A caller, and the times of its first and last event.
struct CallerSpan {
  CallerId id = 0;
  Time first = 0;
  Time last = 0;
};

// Rows of one object, nearest to `time` first.
struct RowRange {
  enum class Side : uint8_t { at_or_before, after };

  ObjectId object = 0;
  Time time = latest_time;
  Side side = Side::at_or_before;
  int64_t limit = 1;
};

// A request's place in event time.
struct Moment {
  Time time = 0;
  uint16_t tie = 0;
};

class Past {
 public:
  virtual ~Past() = default;

  // The event of this row, or of any row_id(seq).
  virtual std::string event_text(RowId id) = 0;
  virtual std::optional<Row> row(RowId id) = 0;
  // Only rows that have an effect.
  virtual std::vector<Row> revisions(const RowRange& range) = 0;

  virtual ObjectKey object(ObjectId id) = 0;
  // Without a name, every object of the resource: in `ns` if that is given.
  virtual std::vector<ObjectId> find_objects(const ObjectKey& pattern) = 0;

  virtual std::shared_ptr<const Caller> caller(CallerId id) = 0;
  virtual Actor actor(ActorId id) = 0;
  // Those opened in [since, until], oldest first.
  virtual std::vector<Access> accesses(Access::Kind kind, const std::string& cluster, const std::string& target,
                                       Time since, Time until) = 0;
  // The authorizer's distinct reasons for this user's writes before `before`.
  virtual std::vector<std::string> grants(const std::string& cluster, std::string_view username, Time before) = 0;
  virtual int64_t count_marks(int64_t key, Time since, Moment before, int64_t limit) = 0;
};

// Something that a verdict depended on, found or not. An event in [since, the row's time] that changes it
// has the row judged again.
struct Lookup {
  int64_t key = 0;
  Time since = earliest_time;
};

struct UnevaluatedRule {
  std::string rule;
  std::string reason;
  bool error = false;
};

// All that judging one row gave.
struct Judgement {
  std::vector<Value> violations;  // records
  std::vector<UnevaluatedRule> unevaluated;
  std::vector<Lookup> lookups;
  std::vector<int64_t> marks;  // sorted
};

class Ledger : public virtual Past {
 public:
  struct Added {
    ObjectId id = 0;
    bool is_new = false;
  };

  // These three give the existing id where there is one.
  virtual Added add_object(const ObjectKey& key) = 0;
  virtual CallerId add_caller(const Caller& caller) = 0;
  virtual ActorId add_actor(const Actor& actor) = 0;

  virtual void count_events(const CallerSpan& span, int64_t events) = 0;
  virtual void add_rows(std::span<const Row> rows) = 0;
  virtual void update_row(const Row& row) = 0;
  // Both say whether they added to what was known.
  virtual bool add_access(const Access& access) = 0;
  virtual bool add_grant(const std::string& cluster, std::string_view username, std::string_view reason, Time time) = 0;

  // Replaces what an earlier judging of the row recorded. Returns the marks that it had.
  virtual std::vector<int64_t> record(const Row& row, const Judgement& judgement) = 0;

  // What a late event may overturn.
  virtual Time latest_lookup() = 0;  // no row after it has any
  virtual std::vector<RowId> rows_that_looked_up(int64_t key, Time event_time) = 0;
  virtual std::vector<Row> attempts(ObjectId object, Time since, Time until) = 0;  // edits without effect
  virtual Time latest_row_time(ObjectId object) = 0;
  virtual std::vector<CallerSpan> callers_using(const Access& access) = 0;
  virtual std::vector<Access> accesses_by(CallerId caller) = 0;
  virtual std::vector<Row> rows_of(const CallerSpan& span) = 0;
  virtual void for_each_event(const CallerSpan& span, const std::function<void(Seq, const Event&)>& visit) = 0;
};

// The Access::target under which this caller's credential or pod would be known, or "".
std::string access_target(const Caller& caller, Access::Kind kind);

}  // namespace kw
