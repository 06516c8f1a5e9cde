#include <fmt/format.h>

#include "plot/canvas.hpp"
#include "report/layout.hpp"
#include "support/diagnostics.hpp"
#include "talweg/result.hpp"

namespace talweg {

std::string history_csv(const Result& result) {
  const bool compared = !result.runs.empty();
  std::string csv = compared ? "method,rate," : "";
  csv += "iteration,objective,gradient_norm";
  for (std::size_t i = 0; i < result.parameters.size(); ++i) {
    csv += ',' + (result.names.empty() ? fmt::format("x[{}]", i) : csv_text(result.names[i]));
  }
  csv += '\n';

  for (const Run& run : runs_of(result)) {
    for (std::size_t step = 0; step < run.history.size(); ++step) {
      const Iterate& iterate = run.history[step];
      refuse_if(iterate.parameters.size() < result.parameters.size(),
                "the steps' parameters are kept only under {}", Option::history);
      if (compared)
        csv += fmt::format("{},{},", to_string(run.method), run.rate ? csv_number(*run.rate) : "");
      csv += fmt::format("{},{},{}", step, csv_number(iterate.objective),
                         csv_number(iterate.gradient_norm));
      for (const double value : iterate.parameters) csv += ',' + csv_number(value);
      csv += '\n';
    }
  }
  return csv;
}

}  // namespace talweg
