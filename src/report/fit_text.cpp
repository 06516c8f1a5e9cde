#include <fmt/format.h>

#include <ostream>

#include "report/layout.hpp"
#include "report/result_text.hpp"
#include "support/text.hpp"
#include "talweg/fit.hpp"

namespace talweg {

std::ostream& operator<<(std::ostream& out, const FitResult& result) {
  out << fmt::format("{}\n{} rows; columns {}; parameters {}\n\n", printable(result.formula),
                     result.rows_used, listed(result.columns), listed(result.names));
  print_alternatives(out, result);
  std::vector<TextRow> rows;
  for (std::size_t i = 0; i < result.names.size(); ++i) {
    rows.push_back({result.names[i], fmt::format("{:.10g}", result.parameters[i])});
  }
  print_table(out, rows);
  out << fmt::format("\nRSS {:.6g}\n", result.rss);
  if (result.rows_skipped > 0)
    out << result.rows_skipped << " rows with missing values were left out\n";
  print_status(out, result);
  return out;
}

}  // namespace talweg
