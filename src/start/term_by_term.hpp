// Forward selection for a long sum, such as a spectrum's peaks. Each term in turn is searched for
// alone, in what the earlier ones leave unexplained. Then the least useful term is exchanged for a
// new one, for as long as that helps.
#pragma once

#include "objective/problem.hpp"
#include "start/projection.hpp"
#include "support/random.hpp"

namespace talweg {

std::size_t count_nonlinear_terms(const Model& model, const std::vector<bool>& is_linear);

/// By least squares, with the `given` values held. Nothing, if some term is nowhere finite.
std::optional<Vector> fit_term_by_term(const Problem& problem, const SeparableModel& separable,
                                       const Rows& rows, const PartialStart& given, Random& random,
                                       Work& work);

/// How many standard errors from zero the amplitude of the weakest nonlinear term is. It is 0 if
/// one has no amplitude.
double weakest_amplitude(std::span<const Summand> terms, const std::vector<bool>& is_linear,
                         const Run& fit, std::size_t rows);

/// Whether one of several nonlinear terms fits little more than noise, as when it has missed its
/// peak and another covers two. For counts, it may be the only one beside a background.
bool has_weak_term(const Problem& problem, const Run& fit, std::size_t rows);

}  // namespace talweg
