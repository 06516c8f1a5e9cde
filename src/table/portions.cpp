#include "table/portions.hpp"

#include <algorithm>
#include <numeric>

namespace talweg {

std::vector<Portion> portions_for(std::size_t rank, std::size_t ranks,
                                  std::span<const std::size_t> file_sizes) {
  // Each file counts one byte more, so that some rank opens even an empty or missing one.
  const std::size_t total =
      std::accumulate(file_sizes.begin(), file_sizes.end(), file_sizes.size());
  const std::size_t low = total * rank / ranks;
  const std::size_t high = total * (rank + 1) / ranks;
  std::vector<Portion> portions;
  std::size_t first = 0;
  for (std::size_t file = 0; file < file_sizes.size(); ++file) {
    const std::size_t last = first + file_sizes[file] + 1;
    if (std::max(low, first) < std::min(high, last)) {
      portions.push_back(
          {file, std::max(low, first) - first, high < last ? high - first : Portion::kEndOfFile});
    }
    first = last;
  }
  return portions;
}

}  // namespace talweg
