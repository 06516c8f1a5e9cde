#include "objective/sparse_fit_objective.hpp"

#include "linalg/sparse_gram.hpp"
#include "objective/function_rows.hpp"
#include "objective/gathered_rows.hpp"

namespace talweg {
namespace {

class SparseFitObjective : public Residuals {
 public:
  SparseFitObjective(const CompiledModel& model, const FitRows& data, const Traits& traits)
      : Residuals(traits), model_(model), data_(data) {}

  [[nodiscard]] std::size_t row_count() const final { return data_.rows.count(); }
  void expect_sampling_noise() final { blur_.is_sampled = true; }
  [[nodiscard]] double negligible_decrease(const Point& point) const final {
    return negligible_decrease_of_fit(model_, point, row_count(), data_.policy, blur_,
                                      integration_.epsilon(form_));
  }

  bool raise_precision(const Point& point) final { return integration_.measure(point, form_); }

  bool bound_noise(const Point& point) final {
    if (model_.slope_source() != SlopeSource::formula) return !std::exchange(blur_.may_jump, true);
    if (least_terms_ > 0 || !traits().has_rounding_bound) return false;
    count({.evaluations = 1});
    const double terms = RoundingBound::at(model_, data_, point.x).excusable_terms();
    if (terms > kWellAboveNoise * point.terms) least_terms_ = terms;
    return least_terms_ > 0;
  }

  bool hides_lost_digits(const Point& point) final {
    count({.evaluations = 1});
    return RoundingBound::at(model_, data_, point.x).hides_lost_digits(point.terms);
  }

 protected:
  /// The sums are as in CompiledModel::element.
  virtual SparseSums means(const Vector& x, Need need) = 0;
  [[nodiscard]] const CompiledModel& model() const { return model_; }
  /// That of the programs which the run uses.
  [[nodiscard]] Program::Form& form() { return form_; }

 private:
  void compute(Point& point, Need need) final {
    SparseSums sums = means(point.x, need);
    point.value = sums.plain(0);
    point.gradient = std::move(sums.gradient);
    if (sums.curvature && std::isfinite(point.value)) {
      const bool is_factor = need == Need::factor;
      Curvature& curvature = is_factor ? point.factor : point.hessian;
      curvature = {is_factor ? Curvature::Form::factor : Curvature::Form::hessian,
                   std::move(*sums.curvature)};
      // A row has only a few of the variables, so their effects add up as squares.
      constexpr double kOverRoot = 3;  // A sum of some ten terms, over the root of their squares.
      const double effects = kOverRoot * length_of(curvature.root_diagonal().cwiseProduct(point.x));
      if (std::isfinite(effects)) effects_ = effects;
    }
    const double epsilon = integration_.epsilon(form_);
    if (model_.is_general()) {
      point.noise =
          4 * kEpsilon * sums.plain(1) + epsilon * std::max(effects_, integration_.least_terms());
    } else {
      point.terms =
          std::max({data_.magnitude + effects_, least_terms_, integration_.least_terms()});
      point.noise = noise_of_residuals(point, epsilon);
    }
  }

  const CompiledModel& model_;
  const FitRows& data_;
  Blur blur_;
  Program::Form form_ = Program::Form::fast;
  IntegrationError integration_{model_, data_.rows};
  double effects_ = 0;  ///< Of the variables on a residual, at the last point with a curvature.
  double least_terms_ = 0;
};

class GatheredObjective final : public SparseFitObjective {
 public:
  GatheredObjective(const CompiledModel& model, const FitRows& data, const Traits& traits)
      : SparseFitObjective(model, data, traits),
        rows_(dynamic_cast<const GatheredRows&>(data.rows)) {}

  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    const RowSubset batch = rows_.take(rows);
    return means_of(rows_.elements_of(batch.rows()), x, Need::gradient, Program::Form::exact)
        .gradient;
  }

  /// As for a dense fit, only if every row does.
  bool saturates_at(const Vector& x) override {
    if (model().equations() != nullptr) return Objective::saturates_at(x);
    const ElementProgram* program = &model().element(Need::gradient, Program::Form::exact);
    return rows_.elements().count_saturated({&program, 1}, as_span(x)) == row_count();
  }

  [[nodiscard]] std::optional<Vector> typical_point(const Vector& x) const override {
    return rows_.typical_point(x);
  }

 private:
  [[nodiscard]] SparseSums means_of(const ElementSum& elements, const Vector& x, Need need,
                                    Program::Form form) const {
    const ElementProgram* program = &model().element(need, form);
    return elements.sum({&program, 1}, ElementSum::order_for(need), as_span(x),
                        1 / static_cast<double>(elements.forms().front().rows.count));
  }

  /// The forms take turns as in CompiledModel::sum.
  SparseSums means(const Vector& x, Need need) override {
    const auto is_usable = [](const SparseSums& sums) {
      return all_finite(sums.plain) && all_finite(sums.gradient) &&
             (!sums.curvature || sums.curvature->is_finite());
    };
    SparseSums sums = means_of(rows_.elements(), x, need, form());
    if (form() == Program::Form::exact || is_usable(sums)) return sums;
    count({.evaluations = 1});
    sums = means_of(rows_.elements(), x, need, Program::Form::exact);
    if (is_usable(sums)) form() = Program::Form::exact;
    return sums;
  }

  const GatheredRows& rows_;
};

class SparseFunctionObjective final : public SparseFitObjective {
 public:
  SparseFunctionObjective(const CompiledModel& model, const FitRows& data, const Traits& traits)
      : SparseFitObjective(model, data, traits),
        rows_(dynamic_cast<const FunctionRows&>(data.rows)) {}

  Vector batch_gradient(const Vector& /*x*/, std::span<const std::size_t> /*rows*/) override {
    throw std::logic_error("a function has no batches");
  }

 private:
  SparseSums means(const Vector& x, Need need) override {
    using Order = CompiledModel::Order;
    const auto rows = static_cast<double>(row_count());
    if (need == Need::value) {
      CompiledModel::Caller caller{Program::Form::exact};
      const RowSums sums = model().sum(rows_, x, Order::value, SumRequest::Square::none, caller);
      return {Vector::Constant(1, model().summed_loss(sums) / rows)};
    }
    auto [now, jacobian] = rows_.linearised(as_span(x));
    const Program& program = model().pass(Order::first, Program::Form::exact).program;
    Matrix outputs(row_count(), program.outputs.size());
    evaluate_rows(program, now.rows, now.inputs,
                  {outputs.data(), static_cast<std::size_t>(outputs.size())});
    const Vector weights = outputs.col(outputs.cols() - 2) / std::sqrt(rows);
    const Vector residuals = outputs.rightCols(1) / std::sqrt(rows);

    const double loss =
        model().is_least_squares() ? residuals.squaredNorm() / 2 : outputs.col(0).mean();
    SparseSums sums{Vector::Constant(1, loss), Vector::Zero(x.size())};
    for (Index row = 0; row < residuals.size(); ++row) {
      for (std::size_t k = jacobian.starts[row]; k < jacobian.starts[row + 1]; ++k) {
        jacobian.slopes[k] *= weights(row);
        sums.gradient(jacobian.columns[k]) += jacobian.slopes[k] * residuals(row);
      }
    }
    if (need == Need::gradient || !std::isfinite(loss)) return sums;
    if (!gram_ || !gram_->serves(jacobian)) gram_.emplace(jacobian, x.size());
    sums.curvature = gram_->of(jacobian);
    return sums;
  }

  const FunctionRows& rows_;
  std::optional<SparseGram> gram_;
};

}  // namespace

std::unique_ptr<Residuals> make_sparse_fit_objective(const CompiledModel& model,
                                                     const FitRows& data, Index size,
                                                     bool saddle_free) {
  Objective::Traits traits = fit_traits(model, data.policy, size);
  traits.is_sparse = true;
  traits.saddle_free = saddle_free;
  if (model.slope_source() == SlopeSource::formula)
    return std::make_unique<GatheredObjective>(model, data, traits);
  return std::make_unique<SparseFunctionObjective>(model, data, traits);
}

}  // namespace talweg
