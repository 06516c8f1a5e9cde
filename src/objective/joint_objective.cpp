#include "objective/joint_objective.hpp"

#include <algorithm>
#include <deque>

#include "linalg/triangle.hpp"
#include "support/parallel.hpp"

namespace talweg {
namespace {

using Form = Curvature::Form;

/// The entries of a group's matrix for these parameters; of a factor, made triangular again.
Matrix restricted(const Curvature& curvature, const std::vector<Index>& parameters) {
  const Index count = std::ssize(parameters);
  const Matrix& all = curvature.border();
  Matrix part(curvature.is_factor() ? all.rows() : count, count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i < part.rows(); ++i)
      part(i, j) = all(curvature.is_factor() ? i : parameters[i], parameters[j]);
  }
  return curvature.is_factor() && !is_triangle(part) ? triangular_factor(part) : part;
}

/// One group's mean loss as a function of its own parameters.
class GroupObjective final : public Residuals {
 public:
  GroupObjective(const Joint& joint, const CompiledModel& model, std::size_t group, const Vector& x)
      : Residuals(fit_traits(model, joint.policy(), std::ssize(joint.own()))),
        whole_(model, joint.parts()[group]),
        own_(joint.own()),
        parameters_(joint.parameters_of(group, x)) {}

  [[nodiscard]] std::size_t row_count() const override { return whole_.row_count(); }
  void expect_sampling_noise() override { whole_.expect_sampling_noise(); }
  bool bound_noise(const Point& point) override {
    return whole_.bound_noise({.x = with_shared(point.x), .terms = point.terms});
  }
  bool saturates_at(const Vector& x) override { return whole_.saturates_at(with_shared(x)); }
  [[nodiscard]] double negligible_decrease(const Point& point) const override {
    return whole_.negligible_decrease(point);
  }
  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    return whole_.batch_gradient(with_shared(x), rows)(own_);
  }

 private:
  const Vector& with_shared(const Vector& x) {
    for (Index k = 0; k < x.size(); ++k) parameters_(own_[k]) = x(k);
    return parameters_;
  }

  void compute(Point& point, Need need) override {
    const Point whole = whole_.evaluate(with_shared(point.x), need);
    point.value = whole.value;
    point.noise = whole.noise;
    point.terms = whole.terms;
    if (whole.has(Need::gradient)) point.gradient = whole.gradient(own_);
    if (whole.has(Need::factor)) point.factor = {Form::factor, restricted(whole.factor, own_)};
    if (whole.has(Need::hessian)) point.hessian = {Form::hessian, restricted(whole.hessian, own_)};
  }

  FitObjective whole_;
  const std::vector<Index>& own_;
  Vector parameters_;
};

Objective::Traits joint_traits(const Joint& joint, const CompiledModel& model, bool saddle_free) {
  Objective::Traits traits = fit_traits(model, joint.policy(), joint.size());
  traits.saddle_free = saddle_free;
  // The test for a minimum on a kink needs every principal direction, and so a dense matrix.
  if (joint.own().empty() || (model.may_have_kinks() && traits.has_few_variables())) return traits;
  traits.block_size = std::ssize(joint.own());
  traits.block_count = std::ssize(joint.parts());
  return traits;
}

class JointObjective final : public Residuals {
 public:
  JointObjective(const Joint& joint, const CompiledModel& model, bool saddle_free)
      : Residuals(joint_traits(joint, model, saddle_free)),
        joint_(joint),
        model_(model),
        own_then_shared_(joint.own()) {
    own_then_shared_.insert(own_then_shared_.end(), joint.shared().begin(), joint.shared().end());
    for (const FitRows& part : joint.parts()) {
      parts_.emplace_back(model, part);
      first_rows_.push_back(first_rows_.back() + part.rows.count());
    }
  }

  [[nodiscard]] std::size_t row_count() const override { return joint_.row_count(); }
  void expect_sampling_noise() override { blur_.is_sampled = true; }

  [[nodiscard]] double negligible_decrease(const Point& point) const override {
    double epsilon = 0;
    for (const FitObjective& part : parts_) epsilon = std::max(epsilon, part.working_epsilon());
    return negligible_decrease_of_fit(model_, point, row_count(), joint_.policy(), blur_, epsilon);
  }

  [[nodiscard]] std::unique_ptr<Objective> block(Index index, const Vector& x) const override {
    return std::make_unique<GroupObjective>(joint_, model_, index, x);
  }

  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    std::map<std::size_t, std::vector<std::size_t>> rows_of_group;
    for (const std::size_t row : rows) {
      const std::size_t g =
          std::upper_bound(first_rows_.begin(), first_rows_.end(), row) - first_rows_.begin() - 1;
      rows_of_group[g].push_back(row - first_rows_[g]);
    }
    Vector gradient = Vector::Zero(x.size());
    for (const auto& [g, own] : rows_of_group) {
      const double weight = static_cast<double>(own.size()) / static_cast<double>(rows.size());
      gradient(joint_.places(g)) +=
          weight * parts_[g].batch_gradient(joint_.parameters_of(g, x), own);
    }
    return gradient;
  }

  bool raise_precision(const Point& point) override {
    if (!traits().gradient_is_estimated && model_.equations() == nullptr) return false;
    bool any = false;
    for (std::size_t g = 0; g < parts_.size(); ++g)
      any |= parts_[g].calibrate({.x = joint_.parameters_of(g, point.x), .value = point.value});
    return any;
  }

  bool bound_noise(const Point& point) override {
    bool any = false;
    for (std::size_t g = 0; g < parts_.size(); ++g)
      any |= parts_[g].bound_noise({.x = joint_.parameters_of(g, point.x), .terms = point.terms});
    blur_.may_jump = model_.slope_source() != SlopeSource::formula;
    return any;
  }

  /// Of all the rows together, since a blank group has no digits to lose.
  bool hides_lost_digits(const Point& point) override {
    count({.evaluations = 1});
    RoundingBound all;
    for (std::size_t g = 0; g < parts_.size(); ++g) {
      const RoundingBound own =
          RoundingBound::at(model_, joint_.parts()[g], joint_.parameters_of(g, point.x));
      const double root = std::sqrt(share_of_rows(g));
      all = {std::hypot(all.terms, root * own.terms),
             std::hypot(all.magnitude, root * own.magnitude)};
    }
    return all.hides_lost_digits(point.terms);
  }

  bool saturates_at(const Vector& x) override {
    for (std::size_t g = 0; g < parts_.size(); ++g) {
      if (parts_[g].saturates_at(joint_.parameters_of(g, x))) return true;
    }
    return false;
  }

 private:
  /// Each group fills its own places here, and they are added up in a fixed order.
  struct Shares {
    Vector values;
    Vector noises;
    Vector squared_terms;
    Matrix shared_slopes;  ///< A column for each group.
    Matrix borders;        ///< Each group's matrix for the shared parameters, one above the other.
    Matrix blocks;
  };

  [[nodiscard]] double share_of_rows(std::size_t g) const {
    return static_cast<double>(parts_[g].row_count()) / static_cast<double>(row_count());
  }

  void add_group(Index g, Need need, Point& point, Shares& shares) {
    const Index shared = std::ssize(joint_.shared());
    const Index each = std::ssize(joint_.own());
    const Point piece = parts_[g].evaluate(joint_.parameters_of(g, point.x), need);
    const double weight = share_of_rows(g);
    shares.values(g) = weight * piece.value;
    shares.noises(g) = weight * piece.noise;
    shares.squared_terms(g) = weight * piece.terms * piece.terms;
    if (need == Need::value) return;
    for (Index k = 0; k < shared; ++k)
      shares.shared_slopes(k, g) = weight * piece.gradient(joint_.shared()[k]);
    for (Index k = 0; k < each; ++k)
      point.gradient(shared + g * each + k) = weight * piece.gradient(joint_.own()[k]);
    if (need == Need::gradient) return;
    const Matrix part =
        restricted(need == Need::factor ? piece.factor : piece.hessian, own_then_shared_);
    const double scale = need == Need::factor ? std::sqrt(weight) : weight;
    shares.blocks.middleRows(g * each, each) = scale * part.topRows(each);
    shares.borders.middleRows(g * shared, shared) = scale * part.bottomRightCorner(shared, shared);
  }

  void compute(Point& point, Need need) override {
    const Index groups = std::ssize(parts_);
    const Index shared = std::ssize(joint_.shared());
    const Index curved = need == Need::factor || need == Need::hessian ? groups : 0;
    Shares shares{Vector(groups),
                  Vector(groups),
                  Vector(groups),
                  Matrix(shared, groups),
                  Matrix(curved * shared, shared),
                  Matrix(curved * std::ssize(joint_.own()), std::ssize(own_then_shared_))};
    if (need != Need::value) point.gradient.resize(point.x.size());
    parallel_for(parts_.size(),
                 [&](std::size_t g) { add_group(static_cast<Index>(g), need, point, shares); });

    point.value = shares.values.sum();
    point.noise = shares.noises.sum() + std::sqrt(groups) * kEpsilon * std::abs(point.value);
    point.terms = std::sqrt(shares.squared_terms.sum());
    if (need != Need::value) point.gradient.head(shared) = shares.shared_slopes.rowwise().sum();
    if (need == Need::factor)
      point.factor =
          in_own_form({Form::factor, triangular_factor(shares.borders), std::move(shares.blocks)});
    if (need == Need::hessian) {
      Matrix border = Matrix::Zero(shared, shared);
      for (Index g = 0; g < groups; ++g) border += shares.borders.middleRows(g * shared, shared);
      point.hessian = in_own_form({Form::hessian, std::move(border), std::move(shares.blocks)});
    }
  }

  [[nodiscard]] Curvature in_own_form(Curvature curvature) const {
    return traits().block_count > 0 ? std::move(curvature) : curvature.to_dense();
  }

  const Joint& joint_;
  const CompiledModel& model_;
  std::vector<Index> own_then_shared_;
  std::deque<FitObjective> parts_;
  std::vector<std::size_t> first_rows_{0};
  Blur blur_;
};

}  // namespace

std::unique_ptr<Residuals> make_joint_objective(const Joint& joint, const CompiledModel& model,
                                                bool saddle_free) {
  return std::make_unique<JointObjective>(joint, model, saddle_free);
}

}  // namespace talweg
