// Every command and option, described once for the parser and the help.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"

namespace talweg::cli {

/// What becomes of an option that is given again.
enum class Repeats { refused, joined, each_counts };

struct OptionSpec {
  std::string_view name;
  std::string_view value;  ///< Its placeholder in the help; empty for a flag.
  std::string_view help;
  void (*apply)(Arguments& arguments, const std::string& value);
  std::string_view choices;  ///< The words that a shell may complete it with.
  Repeats repeats = Repeats::refused;
};

struct CommandSpec {
  Command command;
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::vector<std::string_view> examples;
  std::vector<OptionSpec> options;
};

const std::vector<CommandSpec>& command_table();

}  // namespace talweg::cli
