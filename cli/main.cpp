#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <set>
#include <sstream>

#include "arguments.hpp"
#include "interrupt.hpp"
#include "progress.hpp"
#include "team.hpp"

namespace talweg::cli {
namespace {

constexpr int kDone = 0;
constexpr int kNoMinimum = 1;
constexpr int kBadInput = 2;

/// Checked before any work is done.
void refuse_clashing_outputs(const Arguments& arguments) {
  std::set<std::filesystem::path> outputs;
  for (const std::string& output :
       {arguments.history_path, arguments.save_path, arguments.plot_path}) {
    if (output.empty() || output == "-") continue;
    std::error_code missing;
    for (const std::string& input : arguments.input_paths) {
      if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, missing)) {
        throw InputError(fmt::format("{} is an input, and will not be overwritten", output));
      }
    }
    if (!outputs
             .insert(std::filesystem::weakly_canonical(std::filesystem::absolute(output), missing))
             .second) {
      throw InputError(fmt::format("two outputs would be written to {}", output));
    }
  }
}

template <class Printable>
void print(const Printable& result, const Arguments& arguments) {
  if (arguments.json) {
    std::cout << to_json(result);
  } else {
    std::cout << result;
  }
}

void plot(const Figure& figure, const Arguments& arguments) {
  if (arguments.plot_path.empty()) return;
  std::cout.flush();
  const std::string picture = render(figure, arguments.plot_path);
  if (arguments.plot_path != "-") return write_file(arguments.plot_path, picture);
  // Standard output stays valid JSON or CSV.
  (arguments.json || arguments.command == Command::predict ? std::cerr : std::cout) << picture;
}

template <class AnyResult>
int finish(const AnyResult& result, const Arguments& arguments) {
  std::ostringstream report;
  if (!arguments.json) report << result;
  std::string text = arguments.json ? to_json(result) : report.str();
  const std::string status(to_string(result.status));
  if (const std::size_t at = text.rfind('\n' + status + ": "); at != std::string::npos) {
    text.replace(at + 1, status.size(),
                 coloured(status, result.converged() ? "1;32" : "1;31", STDOUT_FILENO));
  }
  std::cout << text;
  if (!arguments.history_path.empty()) write_file(arguments.history_path, history_csv(result));
  return result.converged() ? kDone : kNoMinimum;
}

void save_model(const FitResult& result, const Arguments& arguments) {
  if (arguments.save_path.empty()) return;
  const bool any_sound = std::any_of(result.groups.begin(), result.groups.end(),
                                     [](const FitResult& group) { return group.converged(); });
  // A fit that the user cut short with --steps is what they asked for; a failed one must not
  // replace a good file.
  if (result.converged() || result.status == Status::step_limit || any_sound) {
    save(result.model, arguments.save_path);
  } else {
    std::cerr << "talweg: the fit failed, so no model was saved\n";
  }
}

/// Calls `solve(options)` under a progress line and with Ctrl-C handled.
template <class Solve>
auto watched(const Arguments& arguments, const Solve& solve) {
  ProgressLine progress(arguments.quiet);
  FitOptions options = arguments.fit;
  options.solver.heartbeat = [&](const Activity& activity) {
    progress.show(activity);
    return activity.phase == Activity::Phase::reading || !is_interrupted();
  };
  return solve(options);
}

int run_fit(const Arguments& arguments, Team* team) {
  const std::optional<FitResult> result = watched(arguments, [&](const FitOptions& options) {
    return team != nullptr ? fit(arguments.formula, arguments.data, options, *team)
                           : fit(arguments.formula, arguments.data, options);
  });
  if (!result) return kDone;  // Rank 0 reports.
  const int code = finish(*result, arguments);
  save_model(*result, arguments);
  plot(result->figure, arguments);
  return code;
}

int run_minimize(const Arguments& arguments) {
  const Result result = watched(arguments, [&](const FitOptions& options) {
    return minimize(arguments.formula, options.start, options.solver);
  });
  const int code = finish(result, arguments);
  plot(result.figure, arguments);
  return code;
}

void run_predict(const Arguments& arguments) {
  const FittedModel model = load(arguments.model_path);
  const Prediction prediction = predict(model, arguments.data);
  const Figure figure = arguments.plot_path.empty() ? Figure() : figure_of(model, prediction);
  print(prediction, arguments);
  plot(figure, arguments);
}

void run_diff(const Arguments& arguments) {
  const std::string& formula = arguments.formula;
  if (!arguments.over.empty()) {
    const DerivativeTable table =
        diff_over(formula, arguments.over, arguments.at, arguments.diff, arguments.order);
    print(table, arguments);
    if (!arguments.plot_path.empty()) plot(figure_of(table), arguments);
    return;
  }
  if (!arguments.plot_path.empty())
    throw InputError("--plot needs a range to draw, such as --over x=0:10");
  // A finite difference needs a point, and a formula without names has only a value to show.
  if (arguments.at.empty() && arguments.diff.scheme == Scheme::exact && !arguments.diff.step) {
    const DerivativeFormulas formulas = diff_formulas(formula, arguments.order);
    if (!formulas.names.empty()) {
      print(formulas, arguments);
      return;
    }
  }
  print(diff(formula, arguments.at, arguments.diff, arguments.order), arguments);
}

int run(const Arguments& arguments, Team* team) {
  switch (arguments.command) {
    case Command::fit: return run_fit(arguments, team);
    case Command::minimize: return run_minimize(arguments);
    case Command::diff: run_diff(arguments); break;
    case Command::predict: run_predict(arguments); break;
  }
  return kDone;
}

}  // namespace
}  // namespace talweg::cli

int main(int argc, char** argv) {
  using namespace talweg::cli;
  // A write past the size limit must fail like any other, and not end the program.
  std::signal(SIGXFSZ, SIG_IGN);
  std::unique_ptr<talweg::Team> team;
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto arguments = parse_arguments(words);
    if (arguments) refuse_clashing_outputs(*arguments);
    if (arguments && arguments->command == Command::fit)
      team = join_team(fmt::format("{}\n{}", fmt::join(words, "\n"), arguments->formula));
    const int code = arguments ? run(*arguments, team.get()) : kDone;
    if (!std::cout.flush()) throw talweg::InputError("cannot write to standard output");
    return code;
  } catch (const std::bad_alloc&) {
    std::cerr << "talweg: out of memory\n";
  } catch (const std::exception& error) {
    if (team && team->rank() > 0) return kBadInput;
    std::cerr << coloured("talweg:", "1;31", STDERR_FILENO) << ' ' << error.what() << '\n';
  }
  return kBadInput;
}
