// Starting values from JSON.
#include <fmt/format.h>

#include "report/json.hpp"
#include "rows/median.hpp"
#include "support/diagnostics.hpp"
#include "support/text.hpp"
#include "talweg/fit.hpp"

namespace talweg {
namespace {

using Parsed = nlohmann::json;

/// The objects from name to value: those of a result's groups or a model's curves, or the only one.
std::vector<const Parsed*> sets_of_values(const Parsed& json) {
  std::vector<const Parsed*> sets;
  for (const char* key : {"groups", "curves"}) {
    if (!json.contains(key) || !json[key].is_array()) continue;
    for (const Parsed& group : json[key]) {
      if (group.contains("parameters") && group["parameters"].is_object())
        sets.push_back(&group["parameters"]);
    }
  }
  if (!sets.empty()) return sets;
  const bool is_result = json.contains("parameters") && json["parameters"].is_object();
  return {is_result ? &json["parameters"] : &json};
}

}  // namespace

Values parse_start(std::string_view json) {
  const Parsed parsed = Parsed::parse(json, nullptr, /*allow_exceptions=*/false);
  refuse_if(!parsed.is_object(),
            R"(starting values must be a JSON object, such as {{"a": 1, "b": 2.5}})");
  std::map<std::string, std::vector<double>> found;
  for (const Parsed* set : sets_of_values(parsed)) {
    for (const auto& entry : set->items()) {
      // A fit that failed has null.
      if (entry.value().is_null()) continue;
      refuse_if(!entry.value().is_number(), "the start of {} is no number",
                quoted_text(entry.key()));
      found[entry.key()].push_back(entry.value());
    }
  }
  Values start;
  for (auto& [name, values] : found)
    start.emplace_hint(start.end(), name, median_of(std::move(values)));
  return start;
}

}  // namespace talweg
