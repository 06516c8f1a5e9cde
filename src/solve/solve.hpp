// From the user's options to a result: one run, a comparison, or a global search.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "solve/descend.hpp"
#include "support/random.hpp"

namespace talweg {

/// Makes an objective for one run, so that runs can go in parallel.
using ObjectiveFactory = std::function<std::unique_ptr<Objective>()>;

/// A start in which some values may be left open.
using PartialStart = std::vector<std::optional<double>>;

/// The methods to run. A rate or a batch size alone asks for gd, and a momentum for momentum.
std::vector<Method> methods_of(const Options& options);

/// Whether the user chose how to descend, and so wants to see the descent in a figure.
bool shows_descent(const Options& options);

/// Throws an InputError for options that are invalid, or that do not suit the objective.
void check_options(const Options& options, const Objective::Traits& traits);

/// Throws an InputError if the options bound a formula's variables by position.
void refuse_unnamed_bounds(const Options& options);

/// Throws an InputError for an unknown name, an empty interval, or a start outside the bounds.
Box make_box(const Bounds& bounds, std::span<const std::string> names, const PartialStart& start);

/// The same for unnamed variables; each list is empty, or has one value for all or one for each.
Box make_box(std::span<const double> lower, std::span<const double> upper,
             std::span<const double> start);

/// Fills in the open values with a seeded guess at which the objective can be evaluated, if one
/// is found.
Vector guess_start(Objective& objective, const PartialStart& start, const Box& box, Random random);

Plan plan_from(const Options& options);

/// The result for `run` alone.
Result result_from(Run run, const Setting& setting);

Result solve(const ObjectiveFactory& make_objective, const Vector& start, const Setting& setting,
             const Options& options);

}  // namespace talweg
