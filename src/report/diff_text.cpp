#include <fmt/format.h>

#include <ostream>

#include "report/layout.hpp"
#include "talweg/diff.hpp"

namespace talweg {

std::ostream& operator<<(std::ostream& out, const Derivatives& derivatives) {
  std::vector<TextRow> rows{{"value", fmt::format("{:.15g}", derivatives.value)}};
  for (std::size_t i = 0; i < derivatives.names.size(); ++i) {
    rows.push_back({"d/d" + derivatives.names[i], fmt::format("{:.15g}", derivatives.gradient[i])});
  }
  print_table(out, rows);
  return out;
}

}  // namespace talweg
