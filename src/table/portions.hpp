// Divides files among the ranks of a team, so that the rows stay in order from rank to rank.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace talweg {

/// The lines of a file that begin within a range of its bytes.
struct Portion {
  static constexpr std::size_t kEndOfFile = std::numeric_limits<std::size_t>::max();

  std::size_t file;
  std::size_t begin = 0;
  std::size_t end = kEndOfFile;

  [[nodiscard]] bool is_whole() const { return begin == 0 && end == kEndOfFile; }
};

/// An equal share of all the bytes.
std::vector<Portion> portions_for(std::size_t rank, std::size_t ranks,
                                  std::span<const std::size_t> file_sizes);

}  // namespace talweg
