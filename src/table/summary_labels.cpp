#include "table/summary_labels.hpp"

#include <sstream>
#include <unordered_map>

#include "support/text.hpp"
#include "table/cells.hpp"

namespace talweg {
namespace {

// Labels are looked up without their spaces and punctuation: "Std. Dev." is "stddev".
constexpr const char* kSureWords =
    "total totals subtotal grandtotal sum summe gesamt insgesamt gesamtergebnis totaal totale "
    "totalgénéral somme somma suma summa итого 合计 合計 总计 ∑ mean grandmean grandaverage "
    "meanvalue "
    "geomean mittelwert durchschnitt moyenne promedio média medel gemiddelde среднее 平均 平均值 x̄ "
    "stdev stdevs stdevp stddev stddeviation standarddeviation stderr stderror standarderror "
    "standardabweichung stabw écarttype desvestándar coefficientofvariation";
constexpr const char* kLikelyWords = "average avg median all overall variance rsd σ ø";
constexpr const char* kPossibleWords =
    "sd std se sem cv var min minimum max maximum range iqr count n media";

int evidence_of(const std::string& word) {
  static const auto kEvidence = [] {
    std::unordered_map<std::string, int> evidence;
    for (const auto& [words, weight] :
         {std::pair(kSureWords, kSurelySummary), std::pair(kLikelyWords, kPerhapsSummary),
          std::pair(kPossibleWords, kPossiblySummary)}) {
      std::istringstream list(words);
      for (std::string next; list >> next;) evidence[next] = weight;
    }
    return evidence;
  }();
  const auto found = kEvidence.find(word);
  return found == kEvidence.end() ? 0 : found->second;
}

std::string without_punctuation(std::string text) {
  std::erase_if(text, [](char c) { return !is_letter(c) && !is_decimal_digit(c); });
  return text;
}

}  // namespace

std::optional<SummaryLabel> summary_label(std::string_view cell) {
  constexpr std::size_t kLongestLabel = 40;
  if (cell.size() > kLongestLabel) return std::nullopt;
  // A count or a unit in brackets makes no difference: "Mean (n = 10)", "CV (%)".
  const std::size_t bracket = std::min(cell.find_first_of("([", 1), cell.size());
  const bool is_count = cell.find_first_of("=%", bracket) != std::string_view::npos;
  const std::string label = case_folded(is_count ? cell.substr(0, bracket) : cell);
  std::string word = without_punctuation(label);
  if (const int evidence = evidence_of(word)) {
    const bool is_percentage = cell.find('%') != std::string_view::npos;
    return SummaryLabel{std::move(word),
                        is_percentage ? std::max(evidence, kPerhapsSummary) : evidence};
  }

  // "Total sales" and "North Total" may be summaries, but "Total protein" is an analyte.
  const std::size_t space = label.find(' ');
  if (space == std::string::npos || label.rfind(' ') != space) return std::nullopt;
  std::string head = without_punctuation(label.substr(0, space));
  std::string subject = without_punctuation(label.substr(space));
  const auto heads_phrase = [](const std::string& part) {
    return evidence_of(part) == kSurelySummary || part == "average";
  };
  if (!heads_phrase(head)) std::swap(head, subject);
  if (!heads_phrase(head)) return std::nullopt;
  return SummaryLabel{head + " of", kPerhapsSummary, std::move(subject)};
}

bool may_follow_summary(std::string_view cell) {
  return cell.find('%') != std::string_view::npos || cell == "Q1" || cell == "Q3";
}

}  // namespace talweg
