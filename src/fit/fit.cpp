// The ways into a fit: from arrays, from files, and from files that a team divides.
#include "talweg/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "fit/fit_dataset.hpp"
#include "plot/fit_figure.hpp"
#include "rows/leader.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"
#include "talweg/team.hpp"

namespace talweg {
namespace {

/// --batch shuffles a list of all the rows' numbers, which cannot be streamed.
void refuse_long_shuffle(const Dataset& data, const ReadSettings& settings) {
  constexpr std::size_t kTrifle = std::size_t{16} << 20;
  const std::size_t bytes = data.total_rows * sizeof(std::size_t);
  if (bytes <= kTrifle || bytes <= settings.memory_budget() / 2) return;
  throw InputError(fmt::format("--batch needs --memory {}M or more to shuffle {} rows",
                               (2 * bytes >> 20) + 1, data.total_rows));
}

template <class Data>
Dataset read_dataset(std::string_view formula, const Data& input, const FitOptions& options,
                     Team* team) {
  Formula parsed = parse_model(formula);
  std::vector<std::string> wanted = parsed.name_texts();
  wanted.insert(wanted.end(), {options.sigma, options.by});
  const auto source = open_source(input, wanted);
  source->settings = {.memory = options.memory, .team = team};
  if (const auto& heartbeat = options.solver.heartbeat) {
    source->settings.on_progress = [&](double done) {
      heartbeat({Activity::Phase::reading, done});
    };
  }
  Dataset data = load_dataset(std::move(parsed), *source, options);
  if (options.solver.batch && std::is_same_v<Data, Files>)
    refuse_long_shuffle(data, source->settings);
  return data;
}

/// `rows_of_part(g)` gives the rows of the g-th group. The stopwatch has run since before reading.
template <class RowsOfPart>
FitResult fit_parts(std::string_view formula, const Dataset& data, const FitOptions& options,
                    const Stopwatch& stopwatch, AllRows rows, const RowsOfPart& rows_of_part) {
  const double read = stopwatch.seconds();
  for (std::size_t g = 0; g < data.part_sizes.size(); ++g) {
    rows.groups.push_back(
        {data.group_column ? data.table.columns[*data.group_column].labels[g] : "",
         rows_of_part(g)});
  }
  FitResult result = fit_dataset(formula, data, rows, options);
  result.seconds = {read, stopwatch.seconds() - read};
  if (options.solver.figure) result.figure = fit_figure(result, data, rows.groups, options.solver);
  return result;
}

template <class Data>
FitResult fit_alone(std::string_view formula, const Data& input, const FitOptions& options) {
  FitResult result;
  with_threads(options.solver.threads, [&] {
    const Stopwatch stopwatch;
    const Dataset data = read_dataset(formula, input, options, nullptr);
    std::vector<Rows> parts = parts_of(data);
    result =
        fit_parts(formula, data, options, stopwatch, {.place = std::cref(data.table.place)},
                  [&](std::size_t g) { return std::make_unique<LocalRows>(std::move(parts[g])); });
  });
  return result;
}

/// Standard input and pipes reach only rank 0.
bool can_all_read(const Files& files, Team& team) {
  const auto is_stream = [](const std::string& path) {
    std::error_code missing;
    return path == "-" || std::filesystem::is_other(path, missing);
  };
  const bool streams = std::any_of(files.paths.begin(), files.paths.end(), is_stream);
  return share_total(&team, streams ? 1 : 0) == 0;
}

std::optional<FitResult> fit_together(std::string_view formula, const Files& files,
                                      const FitOptions& options, Team& team) {
  const Stopwatch stopwatch;
  const Dataset data = read_dataset(formula, files, options, &team);
  Holder holder(team, parts_of(data), std::cref(data.table.place));
  if (team.rank() > 0) {
    holder.serve();
    return std::nullopt;
  }
  Leader leader(team, holder);
  FitResult result = fit_parts(formula, data, options, stopwatch,
                               {.place = [&](std::size_t row) { return leader.place(row); }},
                               [&](std::size_t g) { return leader.rows(g); });
  result.ranks = leader.traffic();
  return result;
}

}  // namespace

FitResult fit(std::string_view model, const Columns& data, const FitOptions& options) {
  return fit_alone(model, data, options);
}

FitResult fit(std::string_view model, const Files& data, const FitOptions& options) {
  return fit_alone(model, data, options);
}

std::optional<FitResult> fit(std::string_view model, const Files& data, const FitOptions& options,
                             Team& team) {
  std::optional<FitResult> result;
  succeed_together(team, [&] {
    if (team.size() > 1 && can_all_read(data, team)) {
      with_threads(options.solver.threads,
                   [&] { result = fit_together(model, data, options, team); });
    } else if (team.rank() == 0) {
      result = fit_alone(model, data, options);
    }
  });
  return result;
}

}  // namespace talweg
