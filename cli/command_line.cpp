#include <CLI/CLI.hpp>

#include <cctype>
#include <charconv>

#include "cli/command.hpp"
#include "cli/config.hpp"
#include "cli/version.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace kw::cli {
namespace {

void declare(CLI::App& app, const Option& option) {
  CLI::Option* added =
      option.takes == Option::Takes::nothing ? app.add_flag(option.names) : app.add_option(option.names);
  added->description(option.help)->required(option.required)->default_str(option.fallback);
  if (option.takes == Option::Takes::one) added->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  if (option.takes == Option::Takes::many) {
    added->take_all();
    if (!option.names.starts_with('-')) added->expected(option.required ? 1 : 0, -1)->allow_extra_args();
  }
}

CLI::App* declare(CLI::App& root, const Command& command) {
  CLI::App* parent = &root;
  const size_t space = command.name.find(' ');
  if (space != std::string::npos) {
    const std::string group = command.name.substr(0, space);
    const auto existing = root.get_subcommands([&](const CLI::App* app) { return app->get_name() == group; });
    parent = existing.empty() ? root.add_subcommand(group)->require_subcommand(1) : existing.front();
    const std::string& listed = parent->get_description();
    parent->description(listed + (listed.empty() ? "" : " | ") + command.name.substr(space + 1));
  }
  CLI::App* app = parent->add_subcommand(command.name.substr(space + 1), command.summary);
  for (const Option& option : options_of(command)) declare(*app, option);
  return app;
}

Arguments arguments_of(const CLI::App& app, const Command& command) {
  Arguments arguments;
  for (const Option& option : options_of(command)) {
    const std::string name = option.names.substr(option.names.rfind(',') + 1);
    auto& values = arguments.values[name.substr(name.find_first_not_of('-'))] = app.get_option(name)->results();
    if (values.empty() && !option.fallback.empty()) values = {option.fallback};
  }
  if (arguments.has("config")) arguments.config = load_config(arguments.text("config"));
  return arguments;
}

void require_known_command(const CLI::App& root, std::string_view word) {
  std::vector<std::string_view> names;
  for (const CLI::App* app : root.get_subcommands({})) names.emplace_back(app->get_name());
  if (word.starts_with('-') || std::ranges::contains(names, word)) return;
  throw Error("unknown command '{}'{}", word, spelling_hint(word, names));
}

// Last first, as CLI11 wants them. It would take kubectl's `-n=shop` for the namespace "=shop".
std::vector<std::string> words_to_parse(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string& word = words.emplace_back(argv[i]);
    if (word.size() > 3 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0 && word[2] == '=')
      word.erase(2, 1);
  }
  return words;
}

}  // namespace

std::vector<Option> options_of(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({.names = "--db", .help = "The database file", .fallback = "kubewitness.db"});
  options.push_back({.names = "--config", .help = "A YAML configuration file"});
  return options;
}

int64_t Arguments::number(const std::string& name) const {
  const std::string given = text(name);
  int64_t result = -1;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), result);
  if (error != std::errc() || *end != '\0' || result < 0) throw Error("--{}: '{}' is not a whole number", name, given);
  return result;
}

int run_command_line(const Commands& commands, int argc, const char* const* argv) {
  CLI::App root("Who really changed this, what did it change from, and was that allowed?", "kubewitness");
  root.set_version_flag("--version", version_text);
  root.require_subcommand(0, 1);
  std::vector<const CLI::App*> apps;
  for (const Command& command : commands) apps.push_back(declare(root, command));

  try {
    if (argc > 1) require_known_command(root, argv[1]);
    root.parse(words_to_parse(argc, argv));
    for (size_t i = 0; i < commands.size(); ++i) {
      if (!apps[i]->parsed()) continue;
      const int code = commands[i].run(arguments_of(*apps[i], commands[i]));
      if (std::fflush(stdout) != 0) throw Error("cannot write the output: {}", std::generic_category().message(errno));
      return code;
    }
    std::fputs(root.help().c_str(), stderr);
  } catch (const CLI::Success& success) {
    return root.exit(success);
  } catch (const CLI::ParseError& error) {
    log::error("{} (see --help)", error.what());
  } catch (const std::exception& error) {
    log::error("{}", error.what());
  }
  return exit_error;
}

}  // namespace kw::cli
