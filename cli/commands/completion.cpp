#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "cli/commands/commands.hpp"
#include "core/error.hpp"

namespace kw::cli {
namespace {

using Words = std::vector<std::string>;

// Each script hands the line so far back to this command, and offers files where that has nothing to offer.
const std::map<std::string, std::string_view> scripts = {{"bash", R"sh(_kubewitness() {
  mapfile -t COMPREPLY < <("$1" completion --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -o default -F _kubewitness kubewitness
)sh"},
                                                         {"zsh", R"sh(#compdef kubewitness
_kubewitness() {
  local -a found
  found=(${(f)"$(${~words[1]} completion --line "${words[1,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _kubewitness ]]; then _kubewitness; else compdef _kubewitness kubewitness; fi
)sh"},
                                                         {"fish", R"sh(function __kubewitness_complete
  set -l found (kubewitness completion --line (commandline -cp | string collect) 2>/dev/null)
  if set -q found[1]; printf '%s\n' $found; else; __fish_complete_path (commandline -ct); end
end
complete -c kubewitness -f -a '(__kubewitness_complete)'
)sh"}};

Words names_of(const Option& option) { return absl::StrSplit(option.names, ','); }

// The choices that a help text ends with, as in "How to print it: table, json or yaml".
Words choices_in(const std::string& help) {
  const size_t colon = help.rfind(": ");
  const Words words = absl::StrSplit(help.substr(colon == std::string::npos ? 0 : colon + 2), ' ');
  if (words.size() < 3 || words[words.size() - 2] != "or") return {};
  Words choices = {words[words.size() - 3], words.back()};
  for (size_t i = 0; i + 3 < words.size(); ++i) {
    if (!words[i].ends_with(',')) return {};
    choices.push_back(words[i].substr(0, words[i].size() - 1));
  }
  return choices;
}

Words after_command(const Command& command, const std::string& previous, const std::string& typed) {
  Words flags = {"--help"};
  for (const Option& option : options_of(command)) {
    const Words names = names_of(option);
    if (!option.names.starts_with('-')) {
      if (!typed.starts_with('-') && command.name.ends_with(previous)) return choices_in(option.help);
    } else if (option.takes != Option::Takes::nothing && std::ranges::count(names, previous) > 0) {
      return choices_in(option.help);
    } else {
      flags.insert(flags.end(), names.begin(), names.end());
    }
  }
  return typed.starts_with('-') ? flags : Words();
}

// `words` starts after the program's name, and ends with the one being typed.
Words candidates(const Words& words) {
  Words next_words;
  for (const Command& command : all_commands()) {
    const Words name = absl::StrSplit(command.name, ' ');
    const size_t complete = std::min(name.size(), words.size() - 1);
    if (!std::equal(name.begin(), name.begin() + complete, words.begin())) continue;
    if (complete == name.size()) return after_command(command, words[words.size() - 2], words.back());
    next_words.push_back(name[complete]);
  }
  return next_words;
}

void complete(const std::string& line) {
  Words words = absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (line.ends_with(' ')) words.emplace_back();
  if (words.size() < 2) return;
  const Words found = candidates({words.begin() + 1, words.end()});
  for (const std::string& word : std::set(found.begin(), found.end())) {
    if (word.starts_with(words.back())) fmt::print("{}\n", word);
  }
}

int run_completion(const Arguments& arguments) {
  if (arguments.has("line")) {
    complete(arguments.text("line"));
    return exit_ok;
  }
  const auto script = scripts.find(arguments.text("SHELL"));
  if (script == scripts.end()) throw Error("name a shell: bash, zsh or fish");
  fmt::print("{}", script->second);
  return exit_ok;
}

}  // namespace

void add_completion_command(Commands& commands) {
  commands.push_back(
      {"completion",
       "Print a shell's completion script",
       {{"SHELL", "bash, zsh or fish"}, {"--line", "Print what may come next on this command line instead"}},
       run_completion});
}

}  // namespace kw::cli
