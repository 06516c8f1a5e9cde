#include "linalg/sparse_inverse.hpp"

namespace talweg {

SparseInverse::SparseInverse(std::shared_ptr<const SparseSystem> system)
    : system_(std::move(system)),
      entries_(system_->is_direct() ? system_->inverse_entries() : Vector()) {}

std::optional<double> SparseInverse::entry(Index a, Index b) const {
  if (std::isinf(system_->shifts()(a)) || std::isinf(system_->shifts()(b))) return 0;
  if (const auto kept = kept_.find(a); kept != kept_.end()) return kept->second(b);
  if (const auto kept = kept_.find(b); kept != kept_.end()) return kept->second(a);
  if (!has_entries()) return std::nullopt;
  const auto place =
      system_->layout().find_place(static_cast<SparseIndex>(a), static_cast<SparseIndex>(b));
  return place ? std::optional(entries_.data()[*place]) : std::nullopt;
}

Vector SparseInverse::column(Index variable) const {
  return system_->solve(Vector::Unit(system_->layout().size(), variable));
}

std::shared_ptr<const SparseInverse> SparseInverse::keeping(
    const std::vector<Index>& variables) const {
  const auto copy = std::make_shared<SparseInverse>(*this);
  for (const Index variable : variables) copy->kept_[variable] = column(variable);
  return copy;
}

double SparseInverse::quadratic_form(const std::vector<Index>& variables,
                                     const Vector& weights) const {
  double sum = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    for (Index j = 0; j < weights.size(); ++j)
      sum += weights(i) * weights(j) * entry(variables[i], variables[j]).value_or(kNaN);
  }
  if (!std::isnan(sum) || !all_finite(weights)) return sum;
  Vector all = Vector::Zero(system_->layout().size());
  for (Index i = 0; i < weights.size(); ++i) all(variables[i]) += weights(i);
  return all.dot(system_->solve(all));
}

}  // namespace talweg
