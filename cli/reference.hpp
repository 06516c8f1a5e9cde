// The man page and the shells' completion, from the table of commands.
#pragma once

#include <string>

namespace talweg::cli {

std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace talweg::cli
