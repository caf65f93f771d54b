#include "analyzers/records.hpp"
#include "api/query/answers.hpp"
#include "api/query/filters.hpp"
#include "api/query/links.hpp"
#include "api/query/listing.hpp"
#include "store/query/requests.hpp"

namespace kw::api {
namespace {

const Fields fields = {"auditID", "time",   "cluster",  "verb",       "object",    "subresource",
                       "outcome", "origin", "actor",    "code",       "grantedBy", "changes",
                       "gap",     "event",  "reverted", "violations", "oldObject", "newObject"};

class EditCandidate final : public Candidate {
 public:
  EditCandidate(Session& session, const Row& row) : Candidate(fields), session_(session), row_(row) {}

  const Value& record() {
    if (record_.is_null()) record_ = analyzers::edit_record(session_.history(), row_);
    return record_;
  }

  Value full_record() { return record()["actor"].is_null() ? record() : full_edit(session_, row_, record()); }

  // From now on, stands for the writes that the log missed before this one.
  void turn_to_missed_writes() {
    const Value gap = record()["gap"];
    record_ = analyzers::without_actor(record_.with("changes", gap["changes"]), gap["reason"].as_string());
  }

 private:
  // The index answers the first of these without opening an event.
  Value field(std::string_view name) override {
    if (const Value* known = record_.find(name)) return *known;
    if (name == "time") return format_time(row_.time);
    if (name == "cluster") return session_.reader().object(row_.object).cluster;
    if (name == "verb") return name_of(row_.verb);
    if (name == "object") return to_value(session_.reader().object(row_.object));
    if (name == "subresource") return row_.subresource;
    if (name == "outcome") return name_of(row_.outcome);
    if (name == "origin") return name_of(row_.origin);
    if (name == "actor") return session_.reader().actor(row_.actor).record;
    if (name == "code") return row_.code;
    if (name == "event") return session_.history().event(row_);
    if (name == "oldObject") return session_.history().revision(row_).before.value_or(Value());
    if (name == "newObject") return session_.history().revision(row_).after.value_or(Value());
    const Value* found = record().find(name);
    return found != nullptr ? *found : full_record()[name];
  }

  Session& session_;
  const Row& row_;
  Value record_;
};

}  // namespace

Value list_edits(Session& session, const Parameters& parameters, const Emit& emit) {
  const store::Filter filter = parse_filter(session, parameters);
  const ChangeFilter by_change(parameters);
  const std::string audit_id = parameters.text("auditID");
  Listing listing(parameters, fields, emit);

  int64_t unseen = 0;
  store::for_each_edit(session.db(), filter, listing.window(), [&](const Row& row) {
    EditCandidate edit(session, row);
    if (!audit_id.empty() && (row.tie != audit_id_key(audit_id) || edit.record()["auditID"].as_string() != audit_id)) {
      return true;
    }
    if (by_change.is_set() && !by_change.allows(edit.record()["changes"])) {
      unseen += row.outcome == Outcome::applied && edit.record()["changes"].is_null() ? 1 : 0;
      // A change that the log missed is found through the next write, whose actor it must not be pinned on.
      const bool asks_for_actor = !filter.actors.empty() || !filter.origins.empty();
      if (asks_for_actor || !by_change.allows(edit.record()["gap"]["changes"])) return true;
      edit.turn_to_missed_writes();
    }
    return listing.offer(edit, {{row.time, std::to_string(row.id)}, row.id},
                         [&] { return Item{listing.is_summary() ? edit.record() : edit.full_record()}; });
  });
  const Value metadata = listing.finish().with("latest", std::to_string(store::last_row_id(session.db())));
  return by_change.is_set() ? metadata.with("changesNotShown", unseen) : metadata;
}

}  // namespace kw::api
