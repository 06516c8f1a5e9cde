#include "solve/search/runs.hpp"

#include "support/names.hpp"

namespace talweg {

bool is_feasible(const Run& run) {
  return std::ranges::all_of(run.constraints, &ConstraintState::is_met);
}

void prepend_steps(Run&& earlier, Run& later) {
  later.iterations += earlier.iterations;
  if (earlier.history.empty()) return;
  later.history.insert(later.history.begin(), std::make_move_iterator(earlier.history.begin()),
                       std::make_move_iterator(earlier.history.end() - 1));
}

Result result_from(Run run, const Setting& setting) {
  Result result{std::move(run)};
  result.goal = setting.goal;
  result.names.assign(setting.names.begin(), setting.names.end());
  if (!setting.box.bounded()) return result;
  const Vector x = to_vector(result.parameters);
  for (Index i = 0; i < setting.box.low.size(); ++i) {
    if (setting.box.touches(x, i)) result.at_bound.push_back(setting.name_of(i));
  }
  return result;
}

double Result::operator[](std::string_view name) const {
  return parameters[NameIndex(names).at(name, "the index")];
}

}  // namespace talweg
