#include "table/other_lines.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/messages.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

struct KindOfLine {
  const char* name;
  const char* fate;  ///< Null where no note is needed.
};

/// In the order of OtherLines::Kind.
constexpr std::array<KindOfLine, 7> kKindsOfLine{{
    {"header", nullptr},
    {"empty", nullptr},
    {"above", "left out above the table"},
    {"units", "taken as units, and left out"},
    {"comment", "left out for beginning with #"},
    {"continued", "read as part of a quoted cell"},
    {"below", "left out below the table"},
}};

}  // namespace

void OtherLines::add(Kind kind, std::size_t line, std::string_view text, std::size_t lines) {
  constexpr std::size_t kMostKept = 200;  // More than a message shows.
  Tally& tally = tallies_.at(static_cast<std::size_t>(kind));
  if (tally.count == 0) tally = {0, line, std::string(text.substr(0, kMostKept))};
  tally.count += lines;
}

void OtherLines::append(OtherLines& later, std::size_t first_line) {
  for (std::size_t kind = 0; kind < tallies_.size(); ++kind) {
    const Tally tally = std::exchange(later.tallies_[kind], {});
    add(static_cast<Kind>(kind), first_line + tally.first_line, tally.first_text, tally.count);
  }
}

void OtherLines::pool(Team* team, std::size_t first_line) {
  Message mine;
  for (const Tally& tally : std::exchange(tallies_, {})) {
    mine.counts.insert(mine.counts.end(), {first_line + tally.first_line, tally.count});
    mine.texts.push_back(tally.first_text);
  }
  for (const Message& rank : share(team, mine)) {
    for (std::size_t kind = 0; kind < tallies_.size(); ++kind)
      add(static_cast<Kind>(kind), rank.counts[2 * kind], rank.texts[kind],
          rank.counts[2 * kind + 1]);
  }
}

std::map<std::string, std::int64_t> OtherLines::counts() const {
  std::map<std::string, std::int64_t> counts;
  for (std::size_t kind = 0; kind < tallies_.size(); ++kind) {
    if (tallies_[kind].count > 0)
      counts[kKindsOfLine[kind].name] = static_cast<std::int64_t>(tallies_[kind].count);
  }
  return counts;
}

std::vector<std::string> OtherLines::notes(
    const std::function<std::string(std::size_t line)>& place) const {
  std::vector<std::string> notes;
  for (std::size_t kind = 0; kind < tallies_.size(); ++kind) {
    const Tally& tally = tallies_[kind];
    if (tally.count == 0 || kKindsOfLine[kind].fate == nullptr) continue;
    const bool one = tally.count == 1;
    notes.push_back(fmt::format("{} {} {}{} {}: {}", tally.count, one ? "line was" : "lines were",
                                kKindsOfLine[kind].fate, one ? ";" : "; the first is",
                                place(tally.first_line), quoted_text(tally.first_text)));
  }
  return notes;
}

}  // namespace talweg
