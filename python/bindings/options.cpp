#include "options.hpp"

namespace talweg::python {
namespace {

template <class Value>
Value value_of(const Keywords& keywords, const char* key, const Value& otherwise = {}) {
  return keywords.contains(key) ? nb::cast<Value>(keywords[key]) : otherwise;
}

template <class Field>
void read(const Keywords& keywords, const char* key, Field& field) {
  if (keywords.contains(key)) field = nb::cast<Field>(keywords[key]);
}

template <class Field, class Parse>
void read_word(const Keywords& keywords, const char* key, Field& field, const Parse& parse) {
  if (keywords.contains(key)) field = parse(nb::cast<std::string>(keywords[key]));
}

bool is_word(const Keywords& keywords, const char* key) {
  return keywords.contains(key) && nb::isinstance<nb::str>(keywords[key]);
}

char parse_decimal(std::string_view word) {
  if (word == "point" || word == ".") return '.';
  if (word == "comma" || word == ",") return ',';
  throw InputError(R"(decimal must be "point" or "comma")");
}

DateOrder parse_date_order(std::string_view word) {
  if (word == "dmy") return DateOrder::day_first;
  if (word == "mdy") return DateOrder::month_first;
  if (word == "ymd") return DateOrder::year_first;
  throw InputError(R"(date_order must be "dmy", "mdy" or "ymd")");
}

Bounds bounds_from(const Keywords& keywords) {
  using Pairs = std::map<std::string, std::pair<double, double>>;
  Bounds bounds;
  for (const auto& [name, pair] : value_of<Pairs>(keywords, "bounds"))
    bounds[name] = {pair.first, pair.second};
  return bounds;
}

/// Text, or a Called from _constraints.py.
Constraint constraint_from(nb::handle given) {
  if (nb::isinstance<nb::str>(given)) return nb::cast<std::string>(given);
  detail::ConstraintFunction function{
      .outputs = {[values = nb::cast<Function>(given.attr("values"))](detail::Input x) {
        return call(values, x);
      }},
      .low = nb::cast<Numbers>(given.attr("low")),
      .high = nb::cast<Numbers>(given.attr("high")),
      .is_linear = nb::cast<bool>(given.attr("is_linear")),
      .names = nb::cast<Names>(given.attr("names"))};
  if (const nb::object linearise = given.attr("linearise"); !linearise.is_none())
    function.outputs.sparse_jacobian =
        std::bind_front(sparse_jacobian_of, nb::cast<Linearise>(linearise));
  return Constraint(std::make_shared<const detail::ConstraintFunction>(std::move(function)));
}

/// An OptionNamer for one of SciPy's functions, which lack most of the options.
std::string scipy_keyword_for(const std::string& function, Option option, std::string_view value) {
  switch (option) {
    case Option::start: return function == "curve_fit" ? "p0" : "x0";
    case Option::steps: return function == "least_squares" ? "max_nfev" : "maxfev";
    case Option::loss_scale: return "f_scale";
    case Option::bounds:
    case Option::sigma:
    case Option::absolute_sigma:
    case Option::loss: return std::string(to_string(option));
    default: return "talweg.fit's " + keyword_for(option, value);
  }
}

}  // namespace

std::string keyword_for(Option option, std::string_view value) {
  if (option == Option::global) return "global_=True";
  if (option == Option::at) return "x=";
  if (option == Option::subject_to) return "constraints=";
  const std::string keyword = std::string(to_string(option)) + '=';
  if (option == Option::absolute_sigma || option == Option::profile || option == Option::history ||
      option == Option::show_steps)
    return keyword + "True";
  const bool is_number = value.find_first_not_of("0123456789.e+-") == std::string_view::npos;
  return keyword + (is_number ? std::string(value) : '"' + std::string(value) + '"');
}

Options solver_options_from(const Keywords& keywords) {
  Options options;
  options.option_namer = keyword_for;
  if (const auto function = value_of<std::string>(keywords, "scipy_names"); !function.empty())
    options.option_namer = std::bind_front(scipy_keyword_for, function);

  // Several methods or rates make a comparison.
  std::vector<Method> methods;
  for (const std::string& name : value_of<Names>(keywords, "method"))
    methods.push_back(parse_method(name));
  if (!methods.empty()) options.method = methods.front();
  if (methods.size() > 1) options.compare.methods = methods;
  options.compare.scan_rates = is_word(keywords, "rate");
  const auto rates = options.compare.scan_rates ? Numbers() : value_of<Numbers>(keywords, "rate");
  if (rates.size() == 1) options.rate = rates.front();
  if (rates.size() > 1) options.compare.rates = rates;

  options.bounds = bounds_from(keywords);
  read(keywords, "lower", options.lower);
  read(keywords, "upper", options.upper);
  for (const nb::handle constraint : value_of<nb::list>(keywords, "constraints"))
    options.subject_to.push_back(constraint_from(constraint));
  read(keywords, "momentum", options.momentum);
  read_word(keywords, "schedule", options.schedule, parse_schedule);
  read(keywords, "steps", options.steps);
  read(keywords, "batch", options.batch);
  read(keywords, "tol", options.tol);
  read(keywords, "calls", options.calls);
  read(keywords, "global", options.global);
  read(keywords, "seed", options.seed);
  read(keywords, "threads", options.threads);
  read(keywords, "history", options.history);
  read(keywords, "show_steps", options.show_steps);
  if (const auto callback = value_of<nb::handle>(keywords, "callback")) {
    options.callback = [callback](const Progress& progress) {
      const nb::gil_scoped_acquire held;
      const nb::object answer =
          callback(progress.iteration, progress.objective, to_numpy(progress.parameters));
      return answer.is_none() || static_cast<bool>(nb::bool_(answer));
    };
  }
  return options;
}

FitOptions fit_options_from(const Keywords& keywords) {
  FitOptions options{.solver = solver_options_from(keywords)};
  read(keywords, "start", options.start);
  read(keywords, "fix", options.fix);
  read(keywords, "sigma", options.sigma);
  read(keywords, "sigma_x", options.sigma_x);
  read(keywords, "where", options.where);
  read(keywords, "absolute_sigma", options.absolute_sigma);
  read_word(keywords, "loss", options.loss, parse_loss);
  read(keywords, "loss_scale", options.loss_scale);
  read(keywords, "l1", options.l1);
  read(keywords, "l2", options.l2);
  read(keywords, "by", options.by);
  read(keywords, "shared", options.shared);
  read(keywords, "profile", options.profile);
  read(keywords, "level", options.level);
  read(keywords, "bootstrap", options.bootstrap);
  read(keywords, "versus", options.versus);
  read(keywords, "stack", options.stack);
  read(keywords, "missing", options.missing);
  // SciPy's functions have no place for notes.
  options.checks_residuals = !keywords.contains("scipy_names");
  read(keywords, "errors_on_bounds", options.errors_on_bounds);
  if (is_word(keywords, "memory")) {
    read_word(keywords, "memory", options.memory, parse_size);
  } else {
    read(keywords, "memory", options.memory);
  }
  return options;
}

PredictOptions predict_options_from(const Keywords& keywords) {
  PredictOptions options{.bounds = bounds_from(keywords), .option_namer = keyword_for};
  read(keywords, "level", options.level);
  read(keywords, "solve", options.solve);
  read(keywords, "stack", options.stack);
  read(keywords, "missing", options.missing);
  return options;
}

DiffOptions diff_options_from(const Keywords& keywords) {
  DiffOptions options;
  read_word(keywords, "scheme", options.scheme, parse_scheme);
  read(keywords, "step", options.step);
  read(keywords, "lower", options.lower);
  read(keywords, "upper", options.upper);
  return options;
}

PlotOptions plot_options_from(const Keywords& keywords) {
  PlotOptions options;
  read(keywords, "title", options.title);
  read(keywords, "xlabel", options.xlabel);
  read(keywords, "ylabel", options.ylabel);
  read_word(keywords, "log", options.log, parse_axes);
  read_word(keywords, "linear", options.linear, parse_axes);
  if (keywords.contains("size")) {
    const auto [width, height] = nb::cast<std::pair<double, double>>(keywords["size"]);
    options.size = {width, height};
  }
  return options;
}

Files files_from(const Names& paths, const Keywords& keywords) {
  Files files{.paths = paths};
  read(keywords, "sheet", files.sheet);
  read(keywords, "encoding", files.encoding);
  read_word(keywords, "decimal", files.decimal, parse_decimal);
  read_word(keywords, "date_order", files.date_order, parse_date_order);
  return files;
}

}  // namespace talweg::python
