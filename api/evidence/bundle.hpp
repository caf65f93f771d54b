#pragma once

#include <string>

#include "api/evidence/verification.hpp"
#include "api/report/report.hpp"

// A folder with a scope's events, violations and report, and a signed list of their hashes. docs/evidence.md has the
// layout.
namespace kw::api {

// Makes `folder`, which may not exist yet. `verified` is the session's, and has no faults. Returns the manifest.
Value write_bundle(Session& session, const ReportRequest& request, const Verification& verified, const SigningKey& key,
                   const std::string& folder);

// Needs no database. Throws Error if `folder` is none.
Verification verify_bundle(const std::string& folder, const Trust& trust);

}  // namespace kw::api
