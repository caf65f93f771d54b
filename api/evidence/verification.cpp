#include "api/evidence/verification.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>

#include "api/render/prose.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/json.hpp"

namespace kw::api {
namespace {

constexpr std::string_view checkpoint_kind = "kubewitness checkpoint";

// Empty, with a fault, unless its signature holds.
std::optional<store::Heads> read_checkpoint(const std::string& path, const Trust& trust, Verification& result) {
  const std::string text = read_file(path);
  const Value checkpoint = try_parse_json(std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"))).value_or(Value());
  const Value& statement = checkpoint["statement"];
  if (statement["kind"].as_string() != checkpoint_kind) {
    throw Error("{} is not a checkpoint; `kubewitness checkpoint` makes one", path);
  }
  const std::string public_key(checkpoint["publicKey"].as_string());
  std::string signature;
  absl::Base64Unescape(to_text(checkpoint["signature"]), &signature);
  if (!is_signed_by(public_key, to_json(statement), signature)) {
    result.faults.push_back(fmt::format("the checkpoint {} was altered: its signature does not match", path));
    return std::nullopt;
  }
  store::Heads heads;
  for (const auto& [chain, head] : statement["heads"].members()) {
    heads[chain] = {head["length"].as_int(), absl::HexStringToBytes(to_text(head["link"]))};
  }
  trust.judge_signer(fmt::format("the checkpoint of {} UTC, which covers {},",
                                 plain_time(parse_time(statement["time"].as_string()).value_or(0)),
                                 number_of(heads[std::string(store::blocks_chain)].length, "event")),
                     public_key, result.faults, result.notes);
  return heads;
}

}  // namespace

void Trust::judge_signer(const std::string& what, const std::string& public_key, std::vector<std::string>& faults,
                         std::vector<std::string>& notes) const {
  const std::string signer = fingerprint(public_key, what);
  if (public_key_file.empty()) {
    notes.push_back(
        fmt::format("The signer of {} is the key {}. Anyone can make a key: give --public-key to check whose "
                    "it is.",
                    what, signer));
  } else if (signer == fingerprint(read_file(public_key_file), public_key_file)) {
    notes.push_back(fmt::format("The signer of {} is the key in {}.", what, public_key_file));
  } else {
    faults.push_back(fmt::format("the signer of {} is the key {}, not the one in {}", what, signer, public_key_file));
  }
}

Value Verification::record() const {
  const std::string summary = faults.empty() ? fmt::format("Verified: {}.", subject)
                                             : fmt::format("Verification FAILED. The first fault: {}.", faults.front());
  return Value::map({{"intact", faults.empty()},
                     {"summary", summary},
                     {"faults", Value::strings(faults)},
                     {"notes", Value::strings(notes)}});
}

Verification verify_database(store::Reader& reader, const Trust& trust) {
  Verification result;
  std::vector<store::Heads> checkpoints;
  for (const std::string& path : trust.checkpoint_files) {
    if (auto heads = read_checkpoint(path, trust, result)) checkpoints.push_back(std::move(*heads));
  }
  const store::Integrity found = store::check_integrity(reader, checkpoints);
  result.heads = found.heads;
  result.faults.insert(result.faults.end(), found.faults.begin(), found.faults.end());
  if (const int64_t more = found.fault_count - std::ssize(found.faults); more > 0) {
    result.faults.push_back(fmt::format("and {}", number_of(more, "further fault")));
  }
  const auto length = [&](std::string_view chain) { return result.heads[std::string(chain)].length; };
  result.subject =
      fmt::format("{} in {}, {} and {} match their hash chains", number_of(found.events, "event"),
                  number_of(found.blocks, "block"), number_of(length(store::journal_chain), "violation record"),
                  number_of(length(store::logbook_chain), "logbook record"));
  if (found.pruned_events > 0) {
    result.notes.push_back(fmt::format("Pruned: the first {}, up to {} UTC. Only their blocks' hashes remain.",
                                       number_of(found.pruned_events, "event"), plain_time(found.pruned_until)));
  }
  if (found.unsealed_events > 0) {
    result.notes.push_back(fmt::format("Not yet in the chain: the newest {}. They are sealed within five minutes.",
                                       number_of(found.unsealed_events, "event")));
  }
  if (checkpoints.empty()) {
    result.notes.emplace_back(
        "No checkpoint was given, so a database that was rewritten together with its hashes would pass too.");
  }
  return result;
}

Value make_checkpoint(const store::Heads& heads, const SigningKey& key) {
  Members ends;
  for (const auto& [chain, head] : heads) {
    ends.push_back({chain, Value::map({{"length", head.length}, {"link", to_hex(head.link)}})});
  }
  const Value statement =
      Value::map({{"kind", checkpoint_kind}, {"time", format_time(now())}, {"heads", Value::map(std::move(ends))}});
  return Value::map({{"statement", statement},
                     {"publicKey", key.public_key()},
                     {"signature", absl::Base64Escape(key.sign(to_json(statement)))}});
}

Value get_verification(Session& session, const Parameters& /*parameters*/) {
  return verify_database(session.reader()).record();
}

}  // namespace kw::api
