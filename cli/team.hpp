#pragma once

#include <memory>
#include <string>

#include "talweg/team.hpp"

namespace talweg::cli {

/// The processes that mpirun started together with this one. Null if it did not, or if this build
/// has no MPI. All must have been given the same `command_line`.
std::unique_ptr<Team> join_team(const std::string& command_line);

}  // namespace talweg::cli
