#pragma once

#include <optional>
#include <string>

#include "analyzers/identity/resolver.hpp"
#include "analyzers/rules/subject.hpp"
#include "core/event.hpp"
#include "core/index.hpp"

// What kind of request an event is, from its own fields alone.
namespace kw::analyzers {

// A write on a stored object. Heartbeats (leases, Events, reviews), token requests and streams are not.
bool is_edit(const Event& event);

// Exec, attach, port-forward, proxy, logs and watches: logged when they start, and again when they end.
bool is_long_running(Verb verb, std::string_view subresource);

// The final stage, or the start of a long-running request.
bool is_judged_stage(const Event& event);

// Never `no_op`, which takes the object's history.
Outcome outcome_of(const Event& event);

// How many rows an edit has: one for each item that a deletecollection returns, else one.
size_t item_count(const Event& event);

// One of the event's rows, but for its object, actor and links. `key` gets the object's name; pass the same one each
// time, to spare allocations.
Row row_of(const Event& event, Seq seq, size_t item, ObjectKey& key);

// The token that the event minted or the shell that it opened, but for its caller.
std::optional<Access> access_of(const Event& event);

// The result's views point into the arguments.
rules::Target target_of(const Row& row, const ObjectKey& key, Standing standing);
// For a request that is no edit.
rules::Target target_of(const Event& event, Origin origin, Standing standing);
// For the writes that the log missed before the one that `next` describes.
rules::Target missed_write_target(rules::Target next);

}  // namespace kw::analyzers
