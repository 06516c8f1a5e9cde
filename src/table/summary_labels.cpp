#include "table/summary_labels.hpp"

#include <unordered_map>

#include "support/text.hpp"
#include "table/cells.hpp"

namespace talweg {
namespace {

/// Labels are looked up without their spaces and punctuation: "Std. Dev." is "stddev".
int evidence_of(std::string_view word) {
  static const auto kEvidence = [] {
    std::unordered_map<std::string_view, int> words;
    for (const char* sure : {"total",
                             "totals",
                             "subtotal",
                             "grandtotal",
                             "sum",
                             "summe",
                             "gesamt",
                             "insgesamt",
                             "gesamtergebnis",
                             "totaal",
                             "totale",
                             "totalgénéral",
                             "somme",
                             "somma",
                             "suma",
                             "summa",
                             "итого",
                             "合计",
                             "合計",
                             "总计",
                             "∑",
                             "mean",
                             "grandmean",
                             "meanvalue",
                             "geomean",
                             "mittelwert",
                             "durchschnitt",
                             "moyenne",
                             "promedio",
                             "gemiddelde",
                             "среднее",
                             "平均",
                             "平均值",
                             "stdev",
                             "stddev",
                             "standarddeviation",
                             "stderr",
                             "stderror",
                             "standarderror",
                             "standardabweichung",
                             "stabw",
                             "écarttype"})
      words[sure] = kSurelySummary;
    for (const char* likely : {"average", "avg", "median", "all", "overall", "σ", "ø"})
      words[likely] = kPerhapsSummary;
    for (const char* possible :
         {"sd", "std", "se", "sem", "cv", "rsd", "var", "variance", "min", "minimum", "max",
          "maximum", "range", "iqr", "count", "n", "media", "mode", "coefficientofvariation"})
      words[possible] = 1;
    return words;
  }();
  const auto found = kEvidence.find(word);
  return found == kEvidence.end() ? 0 : found->second;
}

}  // namespace

std::optional<SummaryLabel> summary_label(std::string_view cell) {
  constexpr std::size_t kLongestLabel = 60;
  if (cell.size() > kLongestLabel) return std::nullopt;
  // As in "Mean (n = 10)".
  const std::string label = case_folded(cell.substr(0, cell.find_first_of("([", 1)));
  std::string word;
  for (const char c : label) {
    if (is_letter(c) || is_decimal_digit(c)) word += c;
  }
  if (const int evidence = evidence_of(word)) return SummaryLabel{word, evidence};

  // "Total sales" and "North Total" may be summaries, but "Total protein" is an analyte.
  const std::size_t first_space = label.find(' ');
  if (first_space == std::string::npos) return std::nullopt;
  for (std::string part : {label.substr(0, first_space), label.substr(label.rfind(' ') + 1)}) {
    if (evidence_of(part) == kSurelySummary) return SummaryLabel{part + " ...", kPerhapsSummary};
  }
  return std::nullopt;
}

}  // namespace talweg
