#include "api/evidence/bundle.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "api/pages/documents.hpp"
#include "api/render/output_file.hpp"
#include "api/render/prose.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "store/compression.hpp"
#include "store/query/violations.hpp"
#include "store/triage.hpp"

namespace kw::api {
namespace {

namespace fs = std::filesystem;

const std::string sums_file = "SHA256SUMS", signature_file = "SHA256SUMS.sig", key_file = "public-key.pem";
constexpr size_t hash_digits = 64;

// A cluster's name may come from an envelope, and hold anything.
std::string events_file(std::string_view cluster) {
  std::string name = "events-";
  for (const unsigned char byte : cluster) {
    const bool is_plain = absl::ascii_isalnum(byte) || byte == '-' || byte == '_' || byte == '.';
    name += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return name + ".jsonl.zst";
}

// One file for each cluster, since an event does not name its own. Returns how many events each has.
Value write_events(Session& session, const Scope& scope, const fs::path& folder) {
  struct Part {
    int64_t events = 0;
    std::string bytes;
  };
  std::map<std::string, int64_t> counts;
  std::map<std::string, OutputFile> files;
  session.reader().archive().scan(scope.blocks(), [&](store::Block& stored) {
    const auto block = store::parse_block(stored);
    std::map<std::string, Part> parts;
    for (const Event& event : block->batch.events) {
      if (!scope.has_period(event) || !scope.has_cluster(event.caller->cluster) || !scope.has_namespace(event.ns))
        continue;
      Part& part = parts[event.caller->cluster];
      ++part.events;
      part.bytes.append(with_type_fields(event.text)).push_back('\n');
    }
    for (auto& [cluster, part] : parts) part.bytes = store::compress(part.bytes);
    return [&, parts = std::move(parts)] {
      for (const auto& [cluster, part] : parts) {
        files.try_emplace(cluster, folder / events_file(cluster)).first->second.write(part.bytes);
        counts[cluster] += part.events;
      }
      return true;
    };
  });
  List listed;
  for (auto& [cluster, file] : files) {
    file.close();
    listed.push_back(Value::map({{"cluster", cluster}, {"file", events_file(cluster)}, {"events", counts[cluster]}}));
  }
  return Value::list(std::move(listed));
}

void write_violations(Session& session, const Scope& scope, const Write& write) {
  store::for_each_violation(session.db(), scope.filter, {}, [&](const store::Violation& violation) {
    write(to_json(violation.record.with("triage", store::triage_of(session.db(), violation.record["id"].as_string()))));
    write("\n");
    return true;
  });
}

std::set<std::string> files_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  return names;
}

}  // namespace

Value write_bundle(Session& session, const ReportRequest& request, const Verification& verified, const SigningKey& key,
                   const std::string& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) != 0) {
    throw Error("cannot make the folder {}: {}", folder, std::generic_category().message(errno));
  }
  const fs::path root(folder);
  const auto put = [&](const std::string& name, std::string_view content) { write_private_file(root / name, content); };
  const Value report = make_report(session, request, verified);
  put("report.json", to_json(report, 2) + '\n');
  put("report.html", report_document(report, DocumentFormat::html));
  write_file(root / "report.csv", [&](const Write& write) { write_full_csv(session, request, report, write); });
  write_file(root / "violations.jsonl", [&](const Write& write) { write_violations(session, request.scope, write); });
  Value manifest = Value::map({{"kind", "kubewitness evidence bundle"},
                               {"made", report["generated"]},
                               {"period", report["period"]},
                               {"scope", report["scope"]},
                               {"violations", report["violations"]["count"]},
                               {"events", write_events(session, request.scope, root)}});
  put("manifest.json", to_json(manifest, 2) + '\n');
  put("checkpoint.json", to_json(make_checkpoint(verified.heads, key), 2) + '\n');
  put(key_file, key.public_key());

  // Last, so that an export that was cut short does not verify.
  std::string sums;
  for (const std::string& name : files_in(root)) sums += fmt::format("{}  {}\n", sha256_of_file(root / name), name);
  put(sums_file, sums);
  put(signature_file, key.sign(sums));
  return manifest;
}

Verification verify_bundle(const std::string& folder, const Trust& trust) {
  const fs::path root(folder);
  if (!fs::is_directory(root))
    throw Error("{} is not a bundle's folder; to verify a database, name it with --db", folder);
  Verification result;
  const auto has = [&](const std::string& name) {
    const bool is_there = fs::is_regular_file(root / name);
    if (!is_there) result.faults.push_back(fmt::format("{} is missing", name));
    return is_there;
  };
  if (!has(sums_file) || !has(signature_file) || !has(key_file)) return result;
  const std::string sums = read_file(root / sums_file), public_key = read_file(root / key_file);
  if (!is_signed_by(public_key, sums, read_file(root / signature_file))) {
    result.faults.push_back(fmt::format("{} does not match its signature and {}", sums_file, key_file));
    return result;
  }
  trust.judge_signer("the bundle", public_key, result.faults, result.notes);

  std::set<std::string> unlisted = files_in(root);
  const size_t file_count = unlisted.size();
  unlisted.erase(sums_file);
  unlisted.erase(signature_file);
  for (const auto line : absl::StrSplit(sums, '\n', absl::SkipEmpty())) {
    const std::string name = fs::path(std::string(absl::ClippedSubstr(line, hash_digits + 2))).filename();
    unlisted.erase(name);
    if (has(name) && sha256_of_file(root / name) != line.substr(0, hash_digits)) {
      result.faults.push_back(fmt::format("{} was altered", name));
    }
  }
  for (const std::string& name : unlisted) result.faults.push_back(fmt::format("{} was added", name));
  result.subject = fmt::format("the bundle's {} are as they were signed", number_of(file_count, "file"));
  if (result.faults.empty()) {
    result.notes.push_back(to_text(parse_json(read_file(root / "manifest.json"))["period"]["summary"]));
  }
  return result;
}

}  // namespace kw::api
