#include "help.hpp"

#include <fmt/format.h>

namespace talweg::cli {

std::string general_help() {
  std::string text = "Talweg differentiates a formula, finds its minimum, and fits it to data.\n\n";
  for (const CommandSpec& command : command_table()) {
    text += fmt::format("  talweg {:<26}{}\n", fmt::format("{} {}", command.name, command.operands),
                        command.summary);
  }
  text += "\nExamples:\n";
  for (const CommandSpec& command : command_table()) {
    text += fmt::format("  {}\n", command.examples.front());
  }
  return text +
         "\n'talweg COMMAND --help' lists a command's options, and 'talweg --version' the "
         "version.\n"
         "'talweg --generate man|bash|zsh' prints the man page or a shell's completion.\n"
         "Exit code: 0 converged or done, 1 no minimum reached, 2 bad input.\n";
}

std::string command_help(const CommandSpec& command) {
  if (command.options.empty())
    return fmt::format("Usage: talweg {}\n\n{}\n", command.name, command.summary);
  std::string text = fmt::format("Usage: talweg {} {} [OPTIONS]\n\n{}\n", command.name,
                                 command.operands, command.summary);
  text += "A data file may be - for standard input, and a formula may be @FILE.\n\nOptions:\n";
  for (const OptionSpec& option : command.options) {
    text +=
        fmt::format("  {:<24} {}\n", fmt::format("{} {}", option.name, option.value), option.help);
  }
  text += "\nExamples:\n";
  for (const std::string_view example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace talweg::cli
