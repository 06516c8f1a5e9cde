// The rows of a gathered model, with a further column for each of its indexed parameters.
#pragma once

#include "model/model.hpp"
#include "objective/element_sum.hpp"
#include "rows/changed_rows.hpp"

namespace talweg {

class GatheredRows final : public ChangedRows {
 public:
  GatheredRows(const Model& model, Rows rows);

  /// Each row is an element.
  [[nodiscard]] const ElementSum& elements() const { return elements_; }
  /// The same for a few of them.
  [[nodiscard]] ElementSum elements_of(const Rows& some) const;
  /// Each element is drawn from between the quartiles of its parameter's.
  [[nodiscard]] Vector typical_point(Vector x) const;

 private:
  [[nodiscard]] Changed changed(const Program& program,
                                std::span<const double> parameters) const override;

  const Model& model_;
  ElementSum elements_;
};

}  // namespace talweg
