#include "reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "command_table.hpp"

namespace talweg::cli {
namespace {

std::string escaped(std::string_view text, const std::map<char, std::string>& escapes) {
  std::string result;
  for (const char c : text) result += escapes.contains(c) ? escapes.at(c) : std::string(1, c);
  return result;
}

std::string roff(std::string_view text) {
  return escaped(text,
                 {{'-', "\\-"}, {'\\', "\\e"}, {'\'', "\\(aq"}, {'^', "\\(ha"}, {'~', "\\(ti"}});
}

}  // namespace

std::string man_page() {
  std::string page = fmt::format(".TH TALWEG 1 \"\" \"talweg {}\"\n", version());
  page +=
      ".SH NAME\ntalweg \\- differentiate a formula, find its minimum, and fit it to data\n.SH "
      "SYNOPSIS\n";
  for (const CommandSpec& command : command_table()) {
    page += fmt::format(".B talweg {}\n{} [OPTIONS]\n.br\n", command.name, roff(command.operands));
  }
  page +=
      ".SH DESCRIPTION\nA data file may be \\- for standard input, and a formula may be @FILE.\n"
      "Results go to standard output, and progress and messages to standard error.\n";
  for (const CommandSpec& command : command_table()) {
    page += fmt::format(".SH \"talweg {}\"\n{}\n", command.name, roff(command.summary));
    for (const OptionSpec& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name), roff(option.value),
                          roff(option.help));
    }
    page += ".PP\nExamples:\n.nf\n";
    for (const std::string_view example : command.examples) page += "  " + roff(example) + '\n';
    page += ".fi\n";
  }
  return page +
         ".SH \"EXIT STATUS\"\n0 if converged or done, 1 if no minimum was reached, and 2 for bad "
         "input.\n"
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n";
}

std::string bash_completion() {
  std::string names;
  std::string options;
  std::map<std::string_view, std::string_view> choices;
  for (const CommandSpec& command : command_table()) {
    names += fmt::format("{} ", command.name);
    options += fmt::format("      {}) words='", command.name);
    for (const OptionSpec& option : command.options) {
      options += fmt::format("{} ", option.name);
      if (!option.choices.empty()) choices[option.name] = option.choices;
    }
    options += "--help' ;;\n";
  }
  std::string values;
  for (const auto& [option, words] : choices)
    values += fmt::format("      {}) words='{}' ;;\n", option, words);
  return fmt::format(R"(_talweg() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $current == --* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _talweg talweg
)",
                     names, options, values);
}

std::string zsh_completion() {
  const auto described = [](std::string_view text) {
    return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
  };
  std::string script = "#compdef talweg\n\nif ((CURRENT == 2)); then\n  _values command";
  for (const CommandSpec& command : command_table())
    script += fmt::format(" \\\n    '{}[{}]'", command.name, described(command.summary));
  script += "\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const CommandSpec& command : command_table()) {
    script += fmt::format("  {}) _arguments '*:file:_files'", command.name);
    for (const OptionSpec& option : command.options) {
      std::string action = option.value == "FILE" ? "_files" : " ";
      if (!option.choices.empty()) action = fmt::format("({})", option.choices);
      const std::string value =
          option.value.empty() ? "" : fmt::format(":{}:{}", described(option.value), action);
      script += fmt::format(" \\\n    '{}{}[{}]{}'", option.repeats == Repeats::refused ? "" : "*",
                            option.name, described(option.help), value);
    }
    script += " ;;\n";
  }
  return script + "esac\n";
}

}  // namespace talweg::cli
