// Times GSL's two nonlinear least-squares solvers on the shapes, with analytic derivatives.
#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <gsl/gsl_multilarge_nlinear.h>

#include <Eigen/Core>
#include <memory>
#include <vector>

#include "fits/job.hpp"

// OpenBLAS's own header clashes with GSL's declarations of CBLAS.
extern "C" void openblas_set_num_threads(int);

namespace {

using bench::FitJob;
using bench::Json;

constexpr std::size_t kBlockRows = 256;  // A block of the Jacobian stays in the first-level cache.
constexpr int kMostSteps = 100;

template <class Model>
struct Callbacks {
  static constexpr int kCount = Model::kParameters;
  using Vector = Eigen::Matrix<double, kCount, 1>;
  using Square = Eigen::Matrix<double, kCount, kCount>;

  static int residuals(const gsl_vector* parameters, void* job, gsl_vector* out) {
    const FitJob& fit = *static_cast<FitJob*>(job);
    const bench::Curve<Model> curve(parameters->data);
#pragma omp parallel for num_threads(fit.threads)
    for (std::size_t first = 0; first < fit.x.size(); first += kBlockRows) {
      curve.residuals(fit.rows().part(first, kBlockRows), out->data + first);
    }
    return GSL_SUCCESS;
  }

  static int jacobian(const gsl_vector* parameters, void* job, gsl_matrix* out) {
    const FitJob& fit = *static_cast<FitJob*>(job);
    const bench::Curve<Model> curve(parameters->data);
#pragma omp parallel for num_threads(fit.threads)
    for (std::size_t first = 0; first < fit.x.size(); first += kBlockRows) {
      curve.template jacobian<kCount, 1>(fit.rows().part(first, kBlockRows),
                                         out->data + first * kCount);
    }
    return GSL_SUCCESS;
  }

  /// J'u and J'J, a block at a time, so that the Jacobian is never stored.
  static int products(CBLAS_TRANSPOSE_t transpose, const gsl_vector* parameters,
                      const gsl_vector* u, void* job, gsl_vector* jtu, gsl_matrix* jtj) {
    if (transpose != CblasTrans || !jtu || !jtj) return GSL_EUNIMPL;
    const FitJob& fit = *static_cast<FitJob*>(job);
    const bench::Curve<Model> curve(parameters->data);
    double* with_u = Eigen::Map<Vector>(jtu->data).setZero().data();
    double* gram = Eigen::Map<Square>(jtj->data).setZero().data();
#pragma omp parallel for num_threads(fit.threads) \
    reduction(+ : with_u[ : kCount], gram[ : kCount * kCount])
    for (std::size_t first = 0; first < fit.x.size(); first += kBlockRows) {
      const bench::Rows rows = fit.rows().part(first, kBlockRows);
      Eigen::Matrix<double, kBlockRows, kCount> storage;
      curve.template jacobian<1, kBlockRows>(rows, storage.data());
      const auto block = storage.topRows(rows.count);
      const Eigen::Map<const Eigen::VectorXd> u_part(u->data + first, rows.count);
      for (int i = 0; i < kCount; ++i) {
        with_u[i] += block.col(i).dot(u_part);
        // GSL reads only the lower triangle.
        for (int j = 0; j <= i; ++j) gram[i * kCount + j] += block.col(i).dot(block.col(j));
      }
    }
    return GSL_SUCCESS;
  }
};

/// GSL's driver has no test on the sum of squares, which is what stops the other peers.
template <class Workspace>
std::vector<double> iterate(Workspace* workspace, int (*step)(Workspace*), double tolerance) {
  const auto sum_of_squares = [&] {
    double sum = 0;
    gsl_blas_ddot(workspace->f, workspace->f, &sum);
    return sum;
  };
  double before = sum_of_squares();
  for (int steps = 0; steps < kMostSteps && step(workspace) == GSL_SUCCESS; ++steps) {
    const double after = sum_of_squares();
    if (before - after <= tolerance * before) break;
    before = after;
  }
  return {workspace->x->data, workspace->x->data + workspace->x->size};
}

template <class Model>
std::vector<double> multifit(FitJob& fit, bool dogleg) {
  gsl_multifit_nlinear_parameters options = gsl_multifit_nlinear_default_parameters();
  options.solver = gsl_multifit_nlinear_solver_cholesky;
  if (dogleg) options.trs = gsl_multifit_nlinear_trs_dogleg;
  gsl_multifit_nlinear_fdf functions{.f = Callbacks<Model>::residuals,
                                     .df = Callbacks<Model>::jacobian,
                                     .n = fit.x.size(),
                                     .p = Model::kParameters,
                                     .params = &fit};
  const std::shared_ptr<gsl_multifit_nlinear_workspace> workspace(
      gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &options, functions.n, functions.p),
      gsl_multifit_nlinear_free);
  const gsl_vector_view start = gsl_vector_view_array(fit.start.data(), functions.p);
  gsl_multifit_nlinear_init(&start.vector, &functions, workspace.get());
  return iterate(workspace.get(), gsl_multifit_nlinear_iterate, fit.tolerance);
}

template <class Model>
std::vector<double> multilarge(FitJob& fit, bool dogleg) {
  gsl_multilarge_nlinear_parameters options = gsl_multilarge_nlinear_default_parameters();
  options.solver = gsl_multilarge_nlinear_solver_cholesky;
  if (dogleg) options.trs = gsl_multilarge_nlinear_trs_dogleg;
  gsl_multilarge_nlinear_fdf functions{.f = Callbacks<Model>::residuals,
                                       .df = Callbacks<Model>::products,
                                       .n = fit.x.size(),
                                       .p = Model::kParameters,
                                       .params = &fit};
  const std::shared_ptr<gsl_multilarge_nlinear_workspace> workspace(
      gsl_multilarge_nlinear_alloc(gsl_multilarge_nlinear_trust, &options, functions.n,
                                   functions.p),
      gsl_multilarge_nlinear_free);
  const gsl_vector_view start = gsl_vector_view_array(fit.start.data(), functions.p);
  gsl_multilarge_nlinear_init(&start.vector, &functions, workspace.get());
  return iterate(workspace.get(), gsl_multilarge_nlinear_iterate, fit.tolerance);
}

Json run(const Json& job) {
  FitJob fit(job);
  const bool large = job.at("large"), dogleg = job.at("dogleg");
  const auto solve = bench::with_shape(job.at("model"), [&]<class Model>(Model) {
    return large ? &multilarge<Model> : &multifit<Model>;
  });
  std::vector<double> parameters;
  const auto seconds = bench::time_repeats(job, [&] { parameters = solve(fit, dogleg); });
  return {{"seconds", seconds}, {"parameters", parameters}};
}

}  // namespace

int main() {
  // Its pool of threads would compete for the cores with the callbacks' pool.
  openblas_set_num_threads(1);
  bench::keep_freed_pages();
  return bench::answer_job(run);
}
