#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/evidence/signing.hpp"
#include "api/query/parameters.hpp"
#include "api/query/session.hpp"
#include "store/integrity.hpp"

namespace kw::api {

// What a user brings to a check: files that were kept apart from what is checked.
struct Trust {
  std::vector<std::string> checkpoint_files;
  std::string public_key_file;  // if empty, a signature shows only that its own key made it

  // A sentence on who signed `what`, as a fault or as a note.
  void judge_signer(const std::string& what, const std::string& public_key, std::vector<std::string>& faults,
                    std::vector<std::string>& notes) const;
};

struct Verification {
  std::string subject;  // what was checked, as in "1,568 events in 3 blocks"
  std::vector<std::string> faults, notes;
  store::Heads heads;

  // The `Verification` of api/openapi.yaml.
  Value record() const;
};

// Throws Error if a file of `trust` cannot be read.
Verification verify_database(store::Reader& reader, const Trust& trust = {});

// The signed statement of where the chains end now.
Value make_checkpoint(const store::Heads& heads, const SigningKey& key);

Value get_verification(Session& session, const Parameters& parameters);

}  // namespace kw::api
