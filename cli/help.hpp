#pragma once

#include <string>

#include "command_table.hpp"

namespace talweg::cli {

std::string general_help();
std::string command_help(const CommandSpec& command);

}  // namespace talweg::cli
