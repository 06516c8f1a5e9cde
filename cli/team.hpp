#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "talweg/team.hpp"

namespace talweg::cli {

/// Whether mpirun or a like launcher started this process.
inline bool was_launched() {
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
}

/// The processes that mpirun started together with this one. Null if it did not, or if this build
/// has no MPI. All must have been given the same `command_line`.
std::unique_ptr<Team> join_team(const std::string& command_line);

}  // namespace talweg::cli
