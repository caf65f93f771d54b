#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace kw::ingest {

struct Options {
  std::string redaction_key;  // the secret behind redaction marks
  std::string cluster;        // if empty: the envelope's cluster, or else "default"
};

// How many records were no audit events, by what they were: "klog line", "zip archive (unpack it first)".
using Skipped = std::map<std::string, uint64_t, std::less<>>;

// "12 klog lines, 3 Linux auditd records", the commonest first.
std::string describe(const Skipped& skipped);

}  // namespace kw::ingest
