#include "convert.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "command_table.hpp"

namespace talweg::python {

nb::object to_numpy(std::span<const double> values) {
  // NumPy copies an array that has no owner.
  return nb::ndarray<nb::numpy, double>(const_cast<double*>(values.data()), {values.size()})
      .cast(nb::rv_policy::copy);
}

Columns columns_from(const std::vector<ColumnArgument>& arguments) {
  Columns columns;
  for (const auto& [name, numbers, texts, holds_dates] : arguments) {
    columns.push_back(
        {name, numbers ? span_of(*numbers) : std::span<const double>(), texts, holds_dates});
  }
  return columns;
}

cli::Arguments arguments_from(cli::Command command, const Words& words, nb::handle callback) {
  const auto& options = cli::command_table().at(static_cast<std::size_t>(command)).options;
  cli::Arguments arguments;
  for (const auto& word : words) {
    const auto option =
        std::find_if(options.begin(), options.end(),
                     [&](const cli::OptionSpec& spec) { return spec.name == word.first; });
    if (option == options.end())
      throw nb::type_error(("there is no option " + word.first.substr(2)).c_str());
    option->apply(arguments, word.second);
  }

  // Only the calling thread can see a signal, and it takes the GIL for that only now and then.
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(50);
  arguments.fit.solver.heartbeat = [=, caller = std::this_thread::get_id(),
                                    next = Clock::now() +
                                           kInterval](const Activity& /*activity*/) mutable {
    if (std::this_thread::get_id() != caller || Clock::now() < next) return true;
    next = Clock::now() + kInterval;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return true;
  };
  if (callback.is_none()) return arguments;
  arguments.fit.solver.callback = [callback](const Progress& progress) {
    const nb::gil_scoped_acquire held;
    const nb::object answer =
        callback(progress.iteration, progress.objective, to_numpy(progress.parameters));
    return answer.is_none() || static_cast<bool>(nb::bool_(answer));
  };
  return arguments;
}

}  // namespace talweg::python
