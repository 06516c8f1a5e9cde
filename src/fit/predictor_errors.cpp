#include "fit/predictor_errors.hpp"

#include <algorithm>

#include "fit/prepare.hpp"
#include "formula/structure.hpp"
#include "support/diagnostics.hpp"
#include "table/cells.hpp"

namespace talweg {
namespace {

void refuse_what_has_no_shift(const Dataset& data, const FitOptions& options) {
  using enum Option;
  const Model& model = data.model;
  refuse_if(options.sigma.empty(),
            "{} needs {} too, since the fit depends on their ratio; 1 for both gives orthogonal "
            "regression",
            sigma_x, sigma);
  refuse_if(model.function.has_value(), "{} needs a formula, which has a slope by its predictor",
            sigma_x);
  refuse_if(model.responses.size() > 1 || model.responses[0].distribution.family != Family::plain,
            "{} is for one response without a distribution; otherwise give the predictor a line of "
            "its own, as in y ~ a*u[$0] + b; x ~ normal(u[$0], 0.1)",
            sigma_x);
  refuse_if(model.graph.equations != nullptr,
            "{} cannot be combined with differential equations, whose times must be known",
            sigma_x);
  refuse_if(options.solver.batch.has_value(), "{} cannot be combined with {}", sigma_x, batch);
  refuse_if(data.table.team != nullptr || data.table.columns.front().values.file(),
            "{} has an unknown for each row, and so needs the rows in the memory of one process",
            sigma_x);
}

/// The one that is named, or else the only one, or else x.
std::size_t column_with_errors(const Model& model, const std::string& named) {
  const std::vector<std::string>& names = model.predictors;
  refuse_if(names.empty(), "{} is for a predictor, and the model has none", Option::sigma_x);
  const std::string wanted = named.empty() ? (names.size() == 1 ? names[0] : "x") : named;
  const auto found = std::ranges::find(names, wanted);
  refuse_if(found == names.end(), "{} must say which predictor it is for ({}), as in {}",
            Option::sigma_x, listed(names),
            set_to(Option::sigma_x, printable(names.back()) + "=0.1"));
  const std::size_t column = model.predictor_columns[found - names.begin()];
  const auto in_response = leaves_of(model.graph, {&model.responses[0].observed, 1}, Op::column);
  refuse_if(std::ranges::binary_search(in_response, column),
            "under {}, {} may stand only right of '~'", Option::sigma_x, quoted_text(wanted));
  return column;
}

}  // namespace

SigmaX request_sigma_x(const std::string& text, ColumnRequests& requests) {
  const std::size_t sign = text.find_first_of("=<>!");
  if (requests.header().find(text) || sign == std::string::npos || text[sign] != '=' ||
      text[sign + 1] == '=')
    return {"", requests.add(text, Option::sigma_x)};
  std::string name = normalized(trimmed_cell(std::string_view(text).substr(0, sign)));
  std::erase(name, '`');
  const std::string sigma(trimmed_cell(std::string_view(text).substr(sign + 1)));
  return {std::move(name), requests.add(sigma, Option::sigma_x)};
}

void add_predictor_errors(Dataset& data, const FitOptions& options, const SigmaX& sigma_x) {
  refuse_what_has_no_shift(data, options);
  const std::size_t column = column_with_errors(data.model, sigma_x.predictor);
  const std::size_t sigmas = data.model.graph[add_computed_column(data, sigma_x.sigma)].index;
  const auto is_invalid = [](double sigma) { return !(sigma >= 0 && std::isfinite(sigma)); };
  if (const auto row = data.table.columns[sigmas].values.find(is_invalid)) {
    throw InputError(fmt::format("{}: {} must be 0 or more, and is {:g}", data.table.place(*row),
                                 Option::sigma_x, data.table.columns[sigmas].values[*row]));
  }
  data.model.predictor_errors = {column, sigmas};
}

}  // namespace talweg
