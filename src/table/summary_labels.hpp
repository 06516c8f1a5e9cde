// The words that head rows of totals and other statistics.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace talweg {

/// Evidence that rows are a summary adds up over their different labels. This much is proof.
inline constexpr int kSurelySummary = 3;
/// This much is too much to fit the rows as data, and too little to leave them out.
inline constexpr int kPerhapsSummary = 2;
inline constexpr int kPossiblySummary = 1;

struct SummaryLabel {
  std::string word;  ///< In lower case, without punctuation.
  /// 3 for "Total" or "Mean"; 2 for "Average", which may be a grade; 1 for "SE", which may be
  /// Sweden.
  int evidence;
  std::string subject;  ///< The "north" of "North Total".
};

std::optional<SummaryLabel> summary_label(std::string_view cell);

/// Whether the cell names a statistic if it stands under others, as "Q1" and "95% CI" do.
bool may_follow_summary(std::string_view cell);

}  // namespace talweg
