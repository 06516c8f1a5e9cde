#include "fit/joint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/parallel.hpp"

namespace talweg {
namespace {

class JointObjective final : public Residuals {
 public:
  JointObjective(const Joint& joint, const CompiledModel& model)
      : Residuals({.size = std::ssize(joint.names()),
                   .may_have_kinks = model.may_have_kinks(),
                   .has_hessian = true,
                   .has_factor = true,
                   .quadratic = model.is_linear() && model.is_least_squares(),
                   .expensive = joint.row_count() >= kExpensiveRows}),
        joint_(joint) {
    data_.reserve(joint.groups().size());
    for (const RowSet* rows : joint.groups()) {
      parts_.push_back(std::make_unique<FitObjective>(model, data_.emplace_back(model, *rows)));
    }
  }

  [[nodiscard]] std::size_t row_count() const override { return joint_.row_count(); }
  void expect_sampling_noise() override {}

  Vector batch_gradient(const Vector& x, std::span<const std::size_t> rows) override {
    Vector gradient = Vector::Zero(x.size());
    std::size_t first = 0;
    for (std::size_t g = 0; g < parts_.size(); first += parts_[g++]->row_count()) {
      std::vector<std::size_t> own;
      for (const std::size_t row : rows) {
        if (row >= first && row < first + parts_[g]->row_count()) own.push_back(row - first);
      }
      if (own.empty()) continue;
      const double weight = static_cast<double>(own.size()) / static_cast<double>(rows.size());
      gradient(joint_.places(g)) += weight * parts_[g]->batch_gradient(x(joint_.places(g)), own);
    }
    return gradient;
  }

  bool saturates_at(const Vector& x) override {
    for (std::size_t g = 0; g < parts_.size(); ++g) {
      if (parts_[g]->saturates_at(x(joint_.places(g)))) return true;
    }
    return false;
  }

 private:
  void compute(Point& point, Need need) override {
    std::vector<Point> pieces(parts_.size());
    parallel_for(parts_.size(), [&](std::size_t g) {
      pieces[g] = parts_[g]->evaluate(point.x(joint_.places(g)), need);
    });

    const Index size = point.x.size();
    const Index each = pieces[0].x.size();
    point.value = 0;
    point.gradient.setZero(size);
    if (need == Need::factor) point.factor.setZero(each * std::ssize(pieces), size);
    if (need == Need::hessian) point.hessian.setZero(size, size);
    for (Index g = 0; g < std::ssize(pieces); ++g) {
      const Point& piece = pieces[g];
      const std::vector<Index>& at = joint_.places(g);
      const double weight =
          static_cast<double>(parts_[g]->row_count()) / static_cast<double>(row_count());
      point.value += weight * piece.value;
      point.noise += weight * piece.noise;
      if (need != Need::value) point.gradient(at) += weight * piece.gradient;
      if (need == Need::factor)
        point.factor(Eigen::seqN(g * each, each), at) = std::sqrt(weight) * piece.factor;
      if (need == Need::hessian) point.hessian(at, at) += weight * piece.hessian;
    }
  }

  const Joint& joint_;
  std::vector<FitRows> data_;
  std::vector<std::unique_ptr<FitObjective>> parts_;
};

}  // namespace

Joint::Joint(const Problem& problem, std::vector<const RowSet*> groups,
             const std::vector<std::string>& labels, const std::vector<bool>& shared)
    : groups_(std::move(groups)), places_(groups_.size(), std::vector<Index>(problem.size())) {
  std::vector<Index> origins;
  origins.reserve(shared.size());
  names_.reserve(shared.size());
  for (Index i = 0; i < std::ssize(shared); ++i) {
    if (!shared[i]) continue;
    for (std::vector<Index>& places : places_) places[i] = std::ssize(names_);
    names_.push_back(problem.model.parameters[i]);
    origins.push_back(i);
  }
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    row_count_ += groups_[g]->count();
    for (Index i = 0; i < std::ssize(shared); ++i) {
      if (shared[i]) continue;
      places_[g][i] = std::ssize(names_);
      names_.push_back(fmt::format("{}[{}]", problem.model.parameters[i], labels[g]));
      origins.push_back(i);
    }
  }
  if (problem.box.bounded()) box_ = {problem.box.low(origins), problem.box.high(origins)};
}

Vector Joint::sum_terms(Graph& graph, std::vector<NodeId> terms, const Vector& x) const {
  const Index count = std::ssize(terms);
  terms.push_back(terms.back());  // In the residual's place.
  const Program program = compile(graph, terms, Program::Form::exact);
  Vector totals = Vector::Zero(count);
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    const Vector own = x.size() == 0 ? x : x(places_[g]);
    totals += groups_[g]->sum(program, as_span(own), {count}).plain;
  }
  return totals;
}

std::unique_ptr<Residuals> Joint::objective(const CompiledModel& model) const {
  return std::make_unique<JointObjective>(*this, model);
}

}  // namespace talweg
