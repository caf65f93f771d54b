#include <absl/container/flat_hash_map.h>

#include "analyzers/history/managed_fields.hpp"
#include "api/query/answers.hpp"
#include "api/query/objects.hpp"
#include "api/query/routine.hpp"
#include "core/pointer.hpp"

namespace kw::api {
namespace {

using VisitField = std::function<void(const std::string& path, const Value& value)>;

// Visits the fields of `now` that were otherwise in `then`, which is null where there was nothing. A list of maps is
// followed into, by its items' keys, so that an item keeps its past when it moves.
void for_each_difference(const std::string& path, const Value& now, const Value* then, const VisitField& visit) {
  if (then != nullptr && *then == now) return;
  for (const Member& member : now.members()) {
    for_each_difference(child_pointer(path, member.key), member.value,
                        then != nullptr ? then->find(member.key) : nullptr, visit);
  }
  const List& items = now.items();
  if (items.empty() || !std::ranges::all_of(items, &Value::is_map)) {
    if (now.members().empty()) visit(path, now);
    return;
  }
  const Value earlier = then != nullptr ? *then : Value();
  const std::string_view key = analyzers::item_key({&now, &earlier});
  const auto pairs = analyzers::pair_by_key(items, earlier.items(), key);
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t was_at = key.empty() ? i : pairs[i].value_or(earlier.items().size());
    for_each_difference(child_pointer(path, std::to_string(i)), items[i],
                        was_at < earlier.items().size() ? &earlier.items()[was_at] : nullptr, visit);
  }
}

Value nobody(std::string_view reason) {
  return Value::map(
      {{"actor", nullptr}, {"auditID", nullptr}, {"origin", nullptr}, {"time", nullptr}, {"unknown", reason}});
}

// Goes back through an object's writes until each field has met a state in which it was different.
class Blame {
 public:
  Blame(Session& session, Value fields) : session_(session), fields_(std::move(fields)) {
    for_each_difference("", fields_, nullptr, [&](const std::string& path, const Value&) {
      ++open_;
      setters_[path];
    });
  }

  // Returns whether earlier writes can tell more.
  bool go_back_through(const Row& row) {
    const analyzers::Revision revision = session_.history().revision(row);
    if (revision.after && revision.after->is_map()) settle(*revision.after, nobody("the log does not show that write"));
    if (revision.before && revision.after) settle(*revision.before, writer_of(row));
    if (!revision.last_known.is_null()) settle(revision.last_known, nobody("a write that the log missed"));
    return open_ > 0 && !row.is_create();
  }

  Value setter_of(const std::string& path) {
    const Value& setter = setters_[path];
    return setter.is_null() ? nobody("set before the log first shows the object") : setter;
  }

 private:
  Value writer_of(const Row& row) {
    return Value::map({{"actor", session_.reader().actor(row.actor).record},
                       {"auditID", session_.history().event(row)["auditID"]},
                       {"origin", name_of(row.origin)},
                       {"time", format_time(row.time)}});
  }

  void settle(const Value& earlier, const Value& setter) {
    for_each_difference("", fields_, &earlier, [&](const std::string& path, const Value&) {
      Value& known = setters_[path];
      if (!known.is_null()) return;
      known = setter;
      --open_;
    });
  }

  Session& session_;
  Value fields_;
  absl::flat_hash_map<std::string, Value> setters_;  // null until it is found
  size_t open_ = 0;
};

Value managers_of(const Value& object, const std::string& path) {
  List managers;
  for (const Value& owner : analyzers::owners_of(object, path)) managers.push_back(owner["manager"].as_string());
  return Value::list(std::move(managers));
}

}  // namespace

Value list_blame(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::KnownObject object = named_object(session, parameters);
  session.reader().archive().cache_one_block();
  const Snapshot snapshot = snapshot_of(session, object, parameters);
  const bool with_status = parameters.flag("status") && snapshot.object.find("status") != nullptr;
  Value fields = manifest_of(snapshot.object).without("apiVersion").without("kind");
  if (with_status) fields = fields.with("status", snapshot.object["status"]);

  Blame blame(session, fields);
  RoutineSkipper skipper(session.history(), [&](const Row& row, int64_t) { return blame.go_back_through(row); });
  std::optional<Row> row = snapshot.row;
  while (row && skipper.add(*row, !with_status && is_routine(*row))) {
    session.db().check_deadline();
    const std::optional<Row> previous = session.reader().row(row->previous);
    const bool is_namesake = previous && (previous->effect == Effect::removed ||
                                          (previous->uid != 0 && row->uid != 0 && previous->uid != row->uid));
    row = is_namesake ? std::nullopt : previous;
  }
  skipper.finish();

  for_each_difference("", fields, nullptr, [&](const std::string& path, const Value& value) {
    emit({blame.setter_of(path)
              .with("path", path)
              .with("value", value)
              .with("managers", managers_of(snapshot.object, path))});
  });
  return object_record(object.key).with("continue", "").with("warnings", Value::strings(snapshot.warnings));
}

}  // namespace kw::api
