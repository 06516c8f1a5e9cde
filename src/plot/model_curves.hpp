// A fitted formula between its rows: each response's curve or density, and the parts that it is a
// sum of.
#pragma once

#include "fit/saved_model.hpp"
#include "kernel/rows.hpp"

namespace talweg {

class ModelCurves {
 public:
  explicit ModelCurves(const FittedModel& saved) : model_(rebuild(saved).model) {}

  /// What the response is drawn against: its predictors, or for a density its own column. Nothing
  /// if it compares a column with a text.
  [[nodiscard]] std::optional<std::vector<std::string>> variables(std::size_t response) const;
  /// Whether it is the same distribution on every row, and its response is a column.
  [[nodiscard]] bool is_density(std::size_t response) const;

  // Each of these takes values of the response's one variable.

  /// Without a location or a density, it is all NaN.
  [[nodiscard]] PredictedResponse whole(std::size_t response, const Curve& curve,
                                        std::span<const double> x) const;
  /// Peaks on their baseline, or the components of a mixture. Empty unless there are several.
  [[nodiscard]] std::vector<std::vector<double>> parts(std::size_t response, const Curve& curve,
                                                       std::span<const double> x) const;

  /// The response's curve at these values of its variables.
  [[nodiscard]] std::vector<double> at(std::size_t response, const Curve& curve,
                                       const Rows& variables) const;

 private:
  [[nodiscard]] std::vector<std::size_t> columns_of(std::size_t response) const;
  [[nodiscard]] Rows with_each_column(std::span<const double> x) const;

  Model model_;
};

}  // namespace talweg
