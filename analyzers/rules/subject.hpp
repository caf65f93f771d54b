#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/event.hpp"
#include "core/record.hpp"
#include "core/value.hpp"

// What a rule is asked about, and what it answers.
namespace kw::rules {

// As admission sees it: a patch is an update, and a create-by-apply is a create.
// `none` is a request that is not an edit: a read, an exec, a review, a token request, a lease or an Event.
enum class Operation : uint8_t { none, create, update, remove };

// What is known of a request without opening its bodies. Rules are selected on this alone.
struct Target {
  std::string_view cluster, group, version, resource, subresource, ns, name;
  Verb verb = Verb::other;
  Operation operation = Operation::none;
  Outcome outcome = Outcome::applied;  // `applied` for any other request that succeeded
  int code = 0;
  // Empty for the changes of a write that the log missed, which have no actor either.
  std::optional<Origin> origin;
  // The origin is `automation` only by the client's word, on a person's credentials. Rules for manual writes apply.
  bool claims_automation = false;
  // A component of Kubernetes or of its provider, or a node, acting for itself.
  bool control_plane = false;
  // Text that holds the whole stored object, where the caller has it at hand. It lets `watches` rule more out.
  std::string_view object_text;
};

// The rest, worked out when a rule asks. An empty optional means that the log does not show it.
class Facts {
 public:
  virtual ~Facts() = default;

  // The whole object after the write (for /scale, the parent), or what a write that was not stored tried to store.
  // Null on a delete.
  virtual std::optional<Value> object() = 0;
  // Null on a create.
  virtual std::optional<Value> old_object() = 0;
  // [{"path", "old", "new"}]; a side is absent where the field was.
  virtual std::optional<Value> changes() = 0;

  // The audit event. For a write that the log missed, that of the next one, without its user and request body.
  virtual Value event() = 0;
  // Null for a write that the log missed. Otherwise:
  //   name, confidence, evidence   as in a record
  //   as                           the identity that was authorized, if it is not `name`
  //   via                          credential, token, impersonation, proxy or shell
  //   borrowed                     true if a person acts as a controller, node or service account
  //   groups                       the groups of `name`, where the log shows them
  //   shared, client               whether several people hold the credential; the user agent's product
  virtual Value actor() = 0;
  // {"binding", "role"}, or null.
  virtual Value granted_by() = 0;

  // Who last set this JSON Pointer in the old object: {"actor", "origin", "manager"}, or null for nobody known.
  // Its `actor` is as above, or null where only the manager is known.
  virtual Value last_set_by(std::string_view pointer) = 0;
  // Another object of this cluster as it stood then; null if it was never seen or is gone.
  virtual Value get(std::string_view group, std::string_view resource, std::string_view ns, std::string_view name) = 0;
  // Likewise every live one of a resource; `ns` "" means all.
  virtual List list(std::string_view group, std::string_view resource, std::string_view ns) = 0;
  // The distinct {"binding", "role"} that had allowed this actor's earlier writes.
  virtual List grants_used() = 0;

  // Marks give rules a memory in event time, whatever order events arrive in. `mark` notes this request under `key`;
  // `count_marks` counts the earlier requests of this cluster that did so within the duration, up to `limit`.
  virtual void mark(std::string_view key) = 0;
  virtual int64_t count_marks(std::string_view key, Duration within, int64_t limit) = 0;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::info;
  std::string path;  // JSON Pointer, or ""
  std::string message;
  // It rests on an event not having been seen, so a late one may overturn it.
  bool provisional = false;
};

// A rule that applied and could not answer.
struct Unevaluated {
  std::string rule;
  std::string reason;
  bool error = false;  // the rule failed or ran past its cost limit; otherwise the log lacks something
};

struct Verdict {
  std::vector<Finding> findings;
  std::vector<Unevaluated> unevaluated;
};

// Immutable and thread-safe.
class Rules {
 public:
  virtual ~Rules() = default;

  // Whether any rule may apply. Runs for every event, so it must not allocate.
  virtual bool watches(const Target& target) const = 0;
  virtual Verdict evaluate(const Target& target, Facts& facts) const = 0;
};

}  // namespace kw::rules
