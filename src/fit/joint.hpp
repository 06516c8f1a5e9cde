// Groups of rows that are fitted together because they share parameters. A plain fit is the case of
// one group.
#pragma once

#include "fit/fit_objective.hpp"
#include "fit/problem.hpp"

namespace talweg {

class Joint {
 public:
  /// `labels` name the groups, and may be empty if there is only one.
  Joint(const Problem& problem, std::vector<const RowSet*> groups,
        const std::vector<std::string>& labels, const std::vector<bool>& shared);

  [[nodiscard]] const std::vector<const RowSet*>& groups() const { return groups_; }
  [[nodiscard]] std::size_t row_count() const { return row_count_; }
  /// The joint parameters: the shared ones, and then each group's own.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const Box& box() const { return box_; }
  /// Where each of the model's parameters is among the joint ones, for one group.
  [[nodiscard]] const std::vector<Index>& places(std::size_t group) const { return places_[group]; }

  /// The sum over all rows of each of the terms, which may use the model's parameters.
  [[nodiscard]] Vector sum_terms(Graph& graph, std::vector<NodeId> terms,
                                 const Vector& x = {}) const;

  /// The mean over all rows of this model's loss. It must not outlive the model or this.
  [[nodiscard]] std::unique_ptr<Residuals> objective(const CompiledModel& model) const;

 private:
  std::vector<const RowSet*> groups_;
  std::size_t row_count_ = 0;
  std::vector<std::string> names_;
  std::vector<std::vector<Index>> places_;
  Box box_;
};

}  // namespace talweg
