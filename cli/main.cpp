#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <set>

#include "arguments.hpp"
#include "interrupt.hpp"

namespace talweg::cli {
namespace {

constexpr int kDone = 0;
constexpr int kNoMinimum = 1;
constexpr int kBadInput = 2;

/// Checked before any work is done.
void refuse_clashing_outputs(const Arguments& arguments) {
  std::set<std::filesystem::path> outputs;
  for (const std::string& output : {arguments.history_path, arguments.save_path}) {
    if (output.empty()) continue;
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

template <class AnyResult>
int finish(const AnyResult& result, const Arguments& arguments) {
  print(result, arguments);
  if (!arguments.history_path.empty()) write_file(arguments.history_path, history_csv(result));
  return result.converged() ? kDone : kNoMinimum;
}

int run_fit(const Arguments& arguments) {
  const FitResult result = fit(arguments.formula, arguments.data, arguments.fit);
  const int code = finish(result, arguments);
  if (arguments.save_path.empty()) return code;
  const bool any_sound = std::any_of(result.groups.begin(), result.groups.end(),
                                     [](const FitResult& group) { return group.converged(); });
  // A fit that the user cut short with --steps is what they asked for; a failed one must not
  // replace a good file.
  if (result.converged() || result.status == Status::step_limit || any_sound) {
    save(result.model, arguments.save_path);
  } else {
    std::cerr << "talweg: the fit failed, so no model was saved\n";
  }
  return code;
}

void run_diff(const Arguments& arguments) {
  const std::string& formula = arguments.formula;
  if (!arguments.over.empty()) {
    print(diff_over(formula, arguments.over, arguments.at, arguments.diff, arguments.order),
          arguments);
    return;
  }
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

int run(Arguments arguments) {
  arguments.fit.solver.callback = stop_on_interrupt();
  refuse_clashing_outputs(arguments);
  switch (arguments.command) {
    case Command::fit: return run_fit(arguments);
    case Command::minimize:
      return finish(minimize(arguments.formula, arguments.fit.start, arguments.fit.solver),
                    arguments);
    case Command::diff: run_diff(arguments); break;
    case Command::predict:
      print(predict(load(arguments.model_path), arguments.data), arguments);
      break;
  }
  return kDone;
}

}  // namespace
}  // namespace talweg::cli

int main(int argc, char** argv) {
  using namespace talweg::cli;
  // A write past the size limit must fail like any other, and not end the program.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto arguments = parse_arguments({argv + 1, argv + argc});
    const int code = arguments ? run(*arguments) : kDone;
    if (!std::cout.flush()) throw talweg::InputError("cannot write to standard output");
    return code;
  } catch (const std::bad_alloc&) {
    std::cerr << "talweg: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "talweg: " << error.what() << '\n';
  }
  return kBadInput;
}
