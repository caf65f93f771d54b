#include <pwd.h>
#include <unistd.h>

#include "api/evidence/logbook.hpp"
#include "api/render/phrases.hpp"
#include "cli/analysis_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/query/list_output.hpp"
#include "cli/serve/server_file.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "store/writer.hpp"

namespace kw::cli {
namespace {

using Takes = Option::Takes;

Value decide_here(const std::string& db, const Value& request) {
  const api::Decision decision(request, store::Reader(db).db());
  Value answer;
  Pipeline(maintenance_options(db)).write([&](store::Writer& writer) { answer = decision.record(writer.db()); });
  return answer;
}

int run_triage(const std::string& action, const Arguments& arguments) {
  const passwd* login = getpwuid(getuid());
  if (!arguments.has("who") && login == nullptr) throw Error("say who decides, with --who");
  const Value request = Value::map({{"violations", Value::strings(arguments.all("ID"))},
                                    {"action", action},
                                    {"who", arguments.has("who") ? arguments.text("who") : login->pw_name},
                                    {"why", arguments.text("why")},
                                    {"expires", action == "reopen" ? "" : arguments.text("expires")}});
  const std::string db = arguments.text("db");
  const auto served = through_serve(db, {.method = "POST", .path = "/api/v1/triage", .body = to_json(request)});
  const Value answer = served ? *served : decide_here(db, request);
  for (const Value& item : answer["items"].items()) {
    const Value& triage = item["triage"];
    log::info("{} is {}{}", item["id"].as_string(), triage["state"].as_string(),
              triage["expires"].is_null() ? "" : " until " + api::time_to_the_second(triage["expires"]));
  }
  return exit_ok;
}

int run_logbook(const Arguments& arguments) {
  using api::column;
  const api::Column time{"TIME", [](const Value& record) { return api::time_to_the_second(record["time"]); }};
  const api::Layout layout{
      .table = {time, column("NUMBER", "/number", true), column("KIND", "/kind"), column("WHAT", "/summary"),
                column("EXPIRES", "/expires", true), column("DETAILS", "/details", true)},
      .csv = {column("number", "/number"), column("time", "/time"), column("kind", "/kind"),
              column("summary", "/summary"), column("expires", "/expires"), column("details", "/details")}};
  print_list(arguments, "logbook", query_parameters("logbook", arguments), layout);
  return exit_ok;
}

Command triage_command(const std::string& action, std::string summary) {
  std::vector<Option> options = {
      {.names = "ID", .help = "Violations' ids, as `violations -o wide` shows", .takes = Takes::many, .required = true},
      {.names = "--reason,--why", .help = "The reason", .required = true},
      {"--by,--who", "Who decides (default: your login name)"}};
  if (action != "reopen") {
    options.push_back({.names = "--expires",
                       .help = "When it is open again: 30d, a date or RFC 3339",
                       .required = action == "except"});
  }
  return {"triage " + action, std::move(summary), options, std::bind_front(run_triage, action)};
}

}  // namespace

void add_triage_commands(Commands& commands) {
  commands.push_back(triage_command("acknowledge", "Record that someone is looking into violations"));
  commands.push_back(triage_command("resolve", "Record that violations were dealt with"));
  commands.push_back(triage_command("except", "Accept violations until a date"));
  commands.push_back(triage_command("reopen", "Take back a decision"));
  std::vector<Option> options = output_options();
  for (Option& option : query_options("logbook")) options.push_back(std::move(option));
  commands.push_back(
      {"logbook", "List triage decisions, API requests, prunings, starts and stops", options, run_logbook});
}

}  // namespace kw::cli
