#include "fit/classes.hpp"

#include <fmt/format.h>

#include <set>

#include "support/messages.hpp"
#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {
namespace {

/// The greater label is 1: by meaning for the usual words, and otherwise by the alphabet, as in R.
std::pair<int, std::string> class_rank(const std::string& folded) {
  static const std::set<std::string> kYes{"yes",     "y",        "true",    "t",  "pass",
                                          "success", "positive", "present", "on", "ja",
                                          "oui",     "wahr",     "vrai"};
  static const std::set<std::string> kNo{"no",     "n",   "false", "fail", "failure", "negative",
                                         "absent", "off", "nein",  "non",  "falsch",  "faux"};
  return {static_cast<int>(kYes.contains(folded)) - static_cast<int>(kNo.contains(folded)), folded};
}

}  // namespace

std::string code_classes(Table& table, std::size_t column, const std::string& name) {
  NumberColumn& response = table.columns[column];
  std::map<std::pair<int, std::string>, std::string> classes;
  for (std::size_t code = 0; code < response.labels.size(); ++code) {
    const std::string& label = response.labels[code];
    classes.emplace(class_rank(case_folded(label)), label);
    if (classes.size() <= 2) continue;
    const auto is_third = [code](double cell) { return cell == static_cast<double>(code); };
    if (const auto row = response.values.find(is_third)) {
      throw InputError(fmt::format(
          "{}, column {}: {} is a third value, and the logistic loss needs a response of two",
          table.place(*row), quoted_text(name), quoted_text(label)));
    }
    share(table.team, {});  // Another rank has the row, and this throws its error.
  }
  if (classes.size() < 2) {
    throw InputError(
        fmt::format("the response {} has only the value {}, and the logistic loss needs two",
                    quoted_text(name), quoted_text(response.labels[0])));
  }

  const auto& [one_rank, one] = *classes.rbegin();
  std::vector<double> values;
  for (const std::string& label : response.labels)
    values.push_back(case_folded(label) == one_rank.second ? 1 : 0);
  recode(response.values, values);
  response.labels.clear();
  return fmt::format("in {}, {} counts as 1 and {} as 0", quoted_text(name), quoted_text(one),
                     quoted_text(classes.begin()->second));
}

}  // namespace talweg
