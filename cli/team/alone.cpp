// For the build without MPI.
#include <cstdlib>
#include <iostream>

#include "team.hpp"

namespace talweg::cli {

std::unique_ptr<Team> join_team(const std::string& /*command_line*/) {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  if (rank != nullptr && std::string_view(rank) == "1") {
    std::cerr << "talweg: this build has no MPI, so each rank fits all the rows; "
                 "scripts/setup --mpi makes one that divides them\n";
  }
  return nullptr;
}

}  // namespace talweg::cli
