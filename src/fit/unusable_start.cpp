#include "fit/unusable_start.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/structure.hpp"
#include "model/families.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

struct BadRow {
  std::size_t row;
  std::string fault;
};

/// The first row on which the prediction is not finite, or not what the loss allows.
std::optional<BadRow> first_bad_row(const Problem& problem, const RowSet& rows,
                                    std::span<const double> x) {
  Graph graph = problem.model.graph;
  const auto extremes = [&](Expr of, std::size_t begin, std::size_t end) {
    return rows.extremes(compile(graph, {&of.id, 1}, Program::Form::exact), x, begin, end);
  };
  constexpr double kLargest = std::numeric_limits<double>::max();
  const Expr value{&graph, problem.model.prediction};
  const auto limit = [&](double of_probability, double of_count, double otherwise) {
    return by_response(problem.model, graph, [&](const Response& response) {
      const bool is_count = form_of(graph, response.distribution) == LossForm::counts;
      const double own =
          response.distribution.family == Family::binomial ? of_probability : of_count;
      return constant_like(value, is_count ? own : otherwise);
    });
  };
  const Expr allowed = apply(Op::less_equal, limit(0, 0, -kLargest), value) *
                       apply(Op::less_equal, value, limit(1, kLargest, kLargest));
  const Extremes all = extremes(allowed, 0, rows.count());
  if (all.least != 0) return std::nullopt;

  const Extremes bad = extremes(value, all.least_row, all.least_row + 1);
  if (bad.least > bad.greatest) {
    return BadRow{
        all.least_row,
        graph.equations ? "NaN, since its equations cannot be solved as far as this row," : "NaN"};
  }
  if (std::isinf(bad.least)) return BadRow{all.least_row, "infinite"};
  const Loss loss = problem.options.loss;
  return BadRow{all.least_row,
                fmt::format("{:g}, which {} does not allow,", bad.least,
                            loss == Loss::squared ? "its distribution"
                                                  : fmt::format("the {} loss", to_string(loss)))};
}

/// The first row on which a part of the prediction that has no parameter is not finite.
std::optional<std::size_t> first_row_with_bad_term(const Model& model, const RowSet& rows) {
  Graph graph = model.graph;
  for (const NodeId term : data_terms(graph, model.prediction)) {
    const Expr is_finite = is_finite_number({&graph, term});
    const Program program = compile(graph, {&is_finite.id, 1}, Program::Form::exact);
    const Extremes found = rows.extremes(program, {}, 0, rows.count());
    if (found.least == 0) return found.least_row;
  }
  return std::nullopt;
}

}  // namespace

void refuse_start(const Problem& problem, const AllRows& all, const FitResult& whole) {
  auto fitted = results_with_rows(whole, all.groups);
  std::stable_partition(fitted.begin(), fitted.end(), [](const auto& entry) {
    return entry.first->reason != Reason::too_few_rows;
  });
  const auto [result, rows] = fitted.front();
  const std::span<const double> start = std::span(result->parameters).first(problem.size());
  const auto place_of_row = [&, &group = result->group](std::size_t row) {
    return whole.groups.empty() ? all.place(row) : "group " + quoted_text(group);
  };
  if (!to_vector(start).allFinite()) {
    if (const auto row = first_row_with_bad_term(problem.model, *rows)) {
      throw InputError(
          fmt::format("{}; at {}, a part of it that has no parameter is infinite or NaN, like "
                      "log(0); check the formula, or leave out such rows",
                      result->message, place_of_row(*row)));
    }
    throw InputError(
        fmt::format("{}; check the formula{}, or give a {}", result->message,
                    problem.model.form == LossForm::squares
                        ? ""
                        : ", and whether some row is impossible whatever the parameters",
                    Option::start));
  }
  const std::string point = describe_point(problem.model.parameters, start);
  const std::optional<BadRow> bad = first_bad_row(problem, *rows, start);
  refuse_if(!bad, "the loss or its slope is not finite at the start, {}; choose another {}", point,
            Option::start);
  throw InputError(fmt::format(
      "{}: the model is {} at the start, {}; choose another {}, or leave out the row if no start "
      "suits it",
      place_of_row(bad->row), bad->fault, point, Option::start));
}

}  // namespace talweg
