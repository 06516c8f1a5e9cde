// Accounts for each line of a file that is not the first line of a row.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace talweg {

class Team;

class OtherLines {
 public:
  enum class Kind { header, empty, above, units, comment, continued, below };

  /// Counts `lines` lines from `line` on, the first of which has this text.
  void add(Kind kind, std::size_t line, std::string_view text, std::size_t lines = 1);

  /// Takes over the lines of `later`, which were counted from `first_line`, and empties it.
  void append(OtherLines& later, std::size_t first_line);
  /// Adds those of the other ranks. This one's lines were counted from `first_line`.
  void pool(Team* team, std::size_t first_line);

  /// The kinds that occur, by their names in a result.
  [[nodiscard]] std::map<std::string, std::int64_t> counts() const;
  /// One for each kind that may hold something that the user took for data.
  [[nodiscard]] std::vector<std::string> notes(
      const std::function<std::string(std::size_t line)>& place) const;

 private:
  struct Tally {
    std::size_t count = 0;
    std::size_t first_line = 0;
    std::string first_text;
  };

  std::array<Tally, 7> tallies_;
};

}  // namespace talweg
