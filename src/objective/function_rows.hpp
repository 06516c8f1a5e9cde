// Rows with further columns that a user's function fills in, as FunctionColumns describes. Every
// program that a fit runs on a formula's rows runs on these too.
#pragma once

#include <atomic>
#include <mutex>

#include "model/model.hpp"
#include "objective/difference_scheme.hpp"
#include "rows/changed_rows.hpp"

namespace talweg {

class FunctionRows final : public ChangedRows {
 public:
  /// Differences stay within `box`.
  FunctionRows(const Model& model, const Box& box, Rows rows);

  [[nodiscard]] std::int64_t function_calls() const override { return calls_; }

  bool calibrate(std::span<const double> parameters, bool in_trouble) const override;
  [[nodiscard]] bool jumps_beside(std::span<const double> parameters) const override;
  [[nodiscard]] double noise() const override { return noise_ * weight_; }
  [[nodiscard]] double relative_noise() const override { return relative_noise_; }

  /// For a sparse function: the rows with its values, and its Jacobian.
  struct Linearised {
    Changed rows;
    detail::SparseJacobian jacobian;
  };
  [[nodiscard]] Linearised linearised(std::span<const double> parameters) const;

 private:
  struct Call {
    std::vector<double> parameters;
    std::vector<double> values;
    std::vector<double> slopes;  ///< By each parameter that is not fixed; empty if not needed.
  };

  [[nodiscard]] Changed changed(const Program& program,
                                std::span<const double> parameters) const override;
  [[nodiscard]] Changed with_columns_of(std::shared_ptr<const Call> call) const;
  [[nodiscard]] std::shared_ptr<const Call> call_at(std::span<const double> parameters,
                                                    bool with_slopes) const;
  [[nodiscard]] std::vector<double> with_fixed(std::span<const double> parameters) const;
  [[nodiscard]] std::vector<double> values_at(std::span<const double> parameters) const;
  void add_slopes(Call& call) const;
  /// The first parameters that it is asked for give the scheme their sizes.
  [[nodiscard]] DifferenceScheme differences(const Vector& x) const;

  const Model& model_;
  Box box_;
  double weight_ = 1;  ///< The root mean square of 1 / sigma.
  detail::VectorFunction function_;
  std::vector<double> all_parameters_;  ///< In the function's order, with the fixed ones in place.
  std::vector<std::size_t> places_;     ///< Of the others among them.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Call> last_call_;  ///< Several passes are often made at one point.
  mutable std::atomic<std::int64_t> calls_ = 0;
  mutable std::optional<DifferenceScheme> differences_;
  mutable std::atomic<double> noise_ = 0;
  mutable std::atomic<double> relative_noise_ = 0;
};

}  // namespace talweg
