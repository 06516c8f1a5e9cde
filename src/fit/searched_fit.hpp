// From a search for starting values to the best of the fits that it leads to.
#pragma once

#include "fit/local_fit.hpp"
#include "start/search.hpp"

namespace talweg {

/// Between equals, the one that converged wins, and otherwise the holder.
bool beats(const Problem& problem, const Result& challenger, const Result& holder);

class SearchedFit {
 public:
  /// All its work is counted in `local`.
  SearchedFit(const Problem& problem, const Joint& joint, LocalFit& local)
      : problem_(problem), joint_(joint), local_(local) {}

  FoundStart find(const StartSearch& request);
  /// Descends on all the rows, to a verdict.
  Result finish(const FoundStart& found, Effort effort);
  Result run(const StartSearch& request) { return finish(find(request), request.effort); }

  /// The objective after a few steps from x, which shows roughly where they lead.
  double after_few_steps(const Vector& x);
  Point after_steps(const Vector& x, std::int64_t most);

 private:
  Result finish_best(const FoundStart& found);
  Result finish_all(const std::vector<Minimum>& rough);
  bool is_promising(const Vector& x, const Result& best);

  const Problem& problem_;
  const Joint& joint_;
  LocalFit& local_;
};

}  // namespace talweg
