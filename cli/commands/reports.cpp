#include <unistd.h>

#include <filesystem>

#include "api/coverage/policy_check.hpp"
#include "api/evidence/bundle.hpp"
#include "api/pages/documents.hpp"
#include "api/render/list_printer.hpp"
#include "api/render/prose.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/query/client.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace kw::cli {
namespace {

using api::DocumentFormat;
using Takes = Option::Takes;

constexpr std::string_view report_query = "reports/{framework}";

const Option output_option{"-o,--output", "html, markdown, text, csv or json"};
const Option out_option{"--out", "Write to this file, in the format that its extension names"};
const Option checkpoint_option{"--checkpoint", "Also verify against this checkpoint; repeatable", Takes::many};
const Option public_key_option{"--public-key", "The key, in PEM, that must have made the signatures"};
const Option key_option{"--key", "The Ed25519 private key, in PEM (default: DB.signing-key, made at first use)"};
const Option framework_option{"--framework", "change-management, cis, nist, pci, soc2, or a YAML file of your own",
                              Takes::one, "change-management"};
const Option limit_option{"--limit",
                          "List at most this many requests for each figure; 0 is all (default: 100; CSV: all)"};

std::vector<Option> with_scope(std::string_view query, std::vector<Option> options, bool can_ask_server = true) {
  for (Option& option : query_options(query, {"limit"})) {
    if (option.names == "--server" && !can_ask_server) break;
    options.push_back(std::move(option));
  }
  options.push_back(rules_option());
  return options;
}

DocumentFormat format_of(const Arguments& arguments, DocumentFormat fallback) {
  const std::string extension = std::filesystem::path(arguments.text("out")).extension();
  // `table` is what the other commands call it.
  if (arguments.text("output") == "table") return DocumentFormat::text;
  if (arguments.has("output")) return api::parse_document_format(arguments.text("output"));
  return extension.empty() ? fallback : api::parse_document_format(extension.substr(1));
}

void deliver(const Arguments& arguments, const std::function<void(const api::Write&)>& produce) {
  if (!arguments.has("out")) return produce(api::print);
  std::error_code no_such_file;
  if (std::filesystem::equivalent(arguments.text("out"), arguments.text("db"), no_such_file)) {
    throw Error("--out names the database; give another file");
  }
  api::write_file(arguments.text("out"), produce);
  log::info("Wrote {}.", arguments.text("out"));
}

api::Trust trust_in(const Arguments& arguments) { return {arguments.all("checkpoint"), arguments.text("public-key")}; }

api::ReportRequest report_request(api::Session& session, const Arguments& arguments, const api::Pairs& parameters) {
  const std::string name = arguments.text("framework");
  const bool is_file = name.find_first_of("./") != std::string::npos;
  return {session, api::Parameters(parameters),
          is_file ? api::parse_framework(read_file(name), name) : api::framework_named(name)};
}

// Says on stderr what a reader of the file alone would find first.
int conclude(const Value& report) {
  if (!report["period"]["complete"].as_bool()) log::warning("{}", report["period"]["summary"].as_string());
  if (report["integrity"]["intact"].as_bool()) return exit_ok;
  log::error("{}", report["integrity"]["summary"].as_string());
  return exit_findings;
}

int run_report(const Arguments& arguments) {
  const bool is_read_now = !arguments.has("out") && isatty(STDOUT_FILENO) != 0;
  const DocumentFormat format = format_of(arguments, is_read_now ? DocumentFormat::text : DocumentFormat::html);
  api::Pairs parameters = query_parameters(report_query, arguments);
  const bool lists_all = format == DocumentFormat::csv && api::Parameters(parameters).number("limit").value_or(0) == 0;
  if (arguments.has("server")) {
    if (arguments.has("checkpoint")) throw Error("--checkpoint needs the database file, not --server");
    set_parameter(parameters, "framework", arguments.text("framework"));
    if (lists_all) set_parameter(parameters, "limit", "0");
    const Value report = Client(arguments).ask(report_query, parameters);
    deliver(arguments, [&](const api::Write& write) { write(api::report_document(report, format)); });
    return conclude(report);
  }
  if (lists_all) set_parameter(parameters, "limit", "1");
  api::Session session(local_backend(arguments));
  const api::ReportRequest request = report_request(session, arguments, parameters);
  const Value report = api::make_report(session, request, api::verify_database(session.reader(), trust_in(arguments)));
  deliver(arguments, [&](const api::Write& write) {
    lists_all ? api::write_full_csv(session, request, report, write) : write(api::report_document(report, format));
  });
  return conclude(report);
}

int run_coverage(const Arguments& arguments) {
  const DocumentFormat format = format_of(arguments, DocumentFormat::text);
  const std::string policy = arguments.text("policy");
  const Value coverage =
      arguments.has("policy")
          ? api::check_policy(api::parse_policy(read_file(policy), policy), *local_backend(arguments).rules())
          : Client(arguments).ask("coverage", query_parameters("coverage", arguments));
  deliver(arguments, [&](const api::Write& write) { write(api::coverage_document(coverage, format)); });
  return arguments.has("strict") && !coverage["findings"].items().empty() ? exit_findings : exit_ok;
}

int show(const api::Verification& verification, api::Format format) {
  const bool intact = verification.faults.empty();
  if (!api::is_table(format)) {
    api::print_document(verification.record(), format);
  } else if (intact) {
    api::print(printable(verification.record()["summary"].as_string()) + '\n');
    for (const std::string& note : verification.notes) api::print(printable(note) + '\n');
  } else {
    for (const std::string& fault : verification.faults) api::print("FAILED: " + printable(fault) + '\n');
  }
  return intact ? exit_ok : exit_findings;
}

int run_verify(const Arguments& arguments) {
  const api::Format format = api::parse_format(arguments.text("output"));
  const api::Trust trust = trust_in(arguments);
  if (arguments.has("BUNDLE")) {
    if (arguments.has("checkpoint")) throw Error("--checkpoint is for a database; a bundle has its own signature");
    return show(api::verify_bundle(arguments.text("BUNDLE"), trust), format);
  }
  if (arguments.has("public-key") && !arguments.has("checkpoint"))
    throw Error("--public-key needs --checkpoint or a bundle");
  store::Reader reader(arguments.text("db"));
  return show(api::verify_database(reader, trust), format);
}

// A signature would vouch for the damage.
bool may_sign(const api::Verification& verification) {
  for (const std::string& fault : verification.faults) log::error("not signing: {}", fault);
  return verification.faults.empty();
}

api::SigningKey signing_key(const Arguments& arguments) {
  return arguments.has("key") ? api::SigningKey(arguments.text("key"))
                              : api::SigningKey::of_database(arguments.text("db"));
}

int run_checkpoint(const Arguments& arguments) {
  store::Reader reader(arguments.text("db"));
  const api::Verification verification = api::verify_database(reader, trust_in(arguments));
  if (!may_sign(verification)) return exit_findings;
  const Value checkpoint = api::make_checkpoint(verification.heads, signing_key(arguments));
  deliver(arguments, [&](const api::Write& write) { write(to_json(checkpoint, 2) + '\n'); });
  log::info("It covers the first {}. Keep it where those who can write the database cannot.",
            api::number_of(verification.heads.find(store::blocks_chain)->second.length, "event"));
  return exit_ok;
}

int run_export(const Arguments& arguments) {
  const std::string folder = arguments.text("FOLDER");
  api::Session session(local_backend(arguments));
  const api::ReportRequest request = report_request(session, arguments, query_parameters(report_query, arguments));
  const api::Verification verification = api::verify_database(session.reader(), trust_in(arguments));
  if (!may_sign(verification)) return exit_findings;
  const Value manifest = api::write_bundle(session, request, verification, signing_key(arguments), folder);
  int64_t events = 0;
  for (const Value& file : manifest["events"].items()) events += file["events"].as_int();
  log::info("Wrote {} and {} to {}. {}", api::number_of(events, "event"),
            api::number_of(manifest["violations"].as_int(), "violation"), folder,
            manifest["period"]["summary"].as_string());
  return exit_ok;
}

}  // namespace

void add_report_commands(Commands& commands) {
  commands.push_back({"report", "Write a change-management or compliance report for a period",
                      with_scope(report_query, {framework_option, output_option, out_option, limit_option,
                                                checkpoint_option, public_key_option}),
                      run_report});
  commands.push_back(
      {"coverage", "Show what the record lacks, and the audit policy lines that mend it",
       with_scope("coverage", {{"--policy", "Judge this audit policy instead; needs no database"},
                               {"--strict", "Exit with 1 if there is any finding", Takes::nothing},
                               {"--limit", "List this many audit IDs for each finding (default: 3; at most 1000)"},
                               output_option,
                               out_option}),
       run_coverage});
  commands.push_back({"verify",
                      "Check that the database, or an exported bundle, has not been altered",
                      {{"BUNDLE", "A folder that `export` wrote"},
                       checkpoint_option,
                       public_key_option,
                       {"-o,--output", "table, json or yaml", Takes::one, "table"}},
                      run_verify});
  commands.push_back({"checkpoint",
                      "Sign the present state of the hash chains, to be kept elsewhere",
                      {{"--out", "Write to this file"}, key_option, checkpoint_option, public_key_option},
                      run_checkpoint});
  commands.push_back({"export", "Write a signed bundle of a period's events, violations and report",
                      with_scope(report_query,
                                 {{.names = "FOLDER", .help = "The folder to make", .required = true},
                                  framework_option,
                                  limit_option,
                                  key_option,
                                  checkpoint_option,
                                  public_key_option},
                                 false),
                      run_export});
}

}  // namespace kw::cli
