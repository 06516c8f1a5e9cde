#include "formula/equations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formula/lexer.hpp"
#include "formula/structure.hpp"
#include "formula/switches.hpp"

namespace talweg {
namespace {

bool is_differential(const Postfix& entry) {
  return entry.kind == Postfix::Kind::name && entry.text.size() > 1 && entry.text.starts_with('d');
}

bool is_quotient(const Expression& side) {
  return side.back().kind == Postfix::Kind::operation && side.back().op == Op::divide;
}

bool is_rate(const Statement& statement) {
  const Expression& left = statement.left;
  return statement.kind == Statement::Kind::equation && !statement.right.empty() &&
         left.size() == 3 && is_differential(left[0]) && is_differential(left[1]) &&
         is_quotient(left);
}

/// Such as 2020-03-01, which would be read as a subtraction.
bool is_like_date(const Expression& expression) {
  constexpr std::size_t kEntries = 5;
  return expression.size() == kEntries && std::ranges::all_of(expression, [](const Postfix& entry) {
           return entry.kind == Postfix::Kind::number || entry.op == Op::subtract;
         });
}

/// The C of dC.
Postfix without_d(Postfix differential) {
  differential.text.remove_prefix(1);
  ++differential.offset;
  return differential;
}

/// Until the equations are known, a state is a column past those of any comparisons of text.
constexpr std::size_t kFirstStateColumn = kMostFormulaBytes;

/// Copies expressions into a system's graph, and lists the inputs that they use.
class SystemBuilder {
 public:
  SystemBuilder(Graph& source, NodeId time, std::span<const NodeId> roots, OdeSystem& system)
      : source_(source), system_(system) {
    // The time may be a definition, such as t = minutes/60.
    const NodeId marker = source.column(kFirstStateColumn + system.states.size());
    roots_ = source.rewrite(roots, [&](NodeId id, const Node& /*node*/) {
      return id == time ? std::optional(marker) : std::nullopt;
    });
    for (const NodeId id : source.reachable(roots_)) {
      const Node node = source[id];
      if (node.op == Op::parameter || (node.op == Op::column && node.index < kFirstStateColumn))
        inputs_.push_back(id);
    }
    system.input_count = inputs_.size();
  }

  [[nodiscard]] const std::vector<NodeId>& inputs() const { return inputs_; }

  std::vector<NodeId> copy() {
    return system_.graph.copy_from(source_, roots_, [&](const Node& leaf) {
      if (leaf.op == Op::column && leaf.index >= kFirstStateColumn)
        return system_.graph.parameter(system_.state_variable(leaf.index - kFirstStateColumn));
      const NodeId id =
          leaf.op == Op::column ? source_.column(leaf.index) : source_.parameter(leaf.index);
      return system_.graph.parameter(std::ranges::lower_bound(inputs_, id) - inputs_.begin());
    });
  }

 private:
  Graph& source_;
  OdeSystem& system_;
  std::vector<NodeId> roots_;
  std::vector<NodeId> inputs_;  ///< Ascending.
};

}  // namespace

EquationReader::EquationReader(std::string_view text, std::vector<Statement>& statements)
    : text_(text) {
  std::vector<Statement> others;
  for (Statement& statement : statements)
    is_rate(statement) ? add_rate(std::move(statement)) : others.push_back(std::move(statement));
  statements.clear();
  for (Statement& statement : others) {
    State* const state = state_called_by(statement);
    state != nullptr ? add_initial_value(*state, std::move(statement))
                     : statements.push_back(std::move(statement));
  }
  refuse_what_is_left(statements);
  for (const State& state : states_) {
    if (state.initial) continue;
    fail_at(text_, state.rate.offset,
            fmt::format("{0} has no initial value; add a line such as {1}(0) = 1, or {1}(0) = {1}0 "
                        "to fit it",
                        quoted_text(state.name), printable(state.name)));
  }
}

void EquationReader::add_rate(Statement statement) {
  const Postfix state = without_d(statement.left[0]);
  const Postfix time = without_d(statement.left[1]);
  const std::string name = normalized(state.text);
  if (!is_plain_name(name) || !is_plain_name(time.text)) {
    fail_at(text_, statement.offset,
            "an equation has a first derivative on its left; for a second, write two, as in "
            "dx/dt = v; dv/dt = -k*x");
  }
  if (!states_.empty() && normalized(time.text) != normalized(time_.text)) {
    fail_at(text_, time.offset,
            fmt::format("all the equations must be in one time, and the first is in {}",
                        quoted_text(time_.text)));
  }
  if (name == normalized(time.text)) fail_at(text_, state.offset, "the time cannot be a state");
  if (std::ranges::count(states_, name, &State::name) > 0)
    fail_at(text_, statement.offset, fmt::format("{} has two equations", quoted_text(name)));
  if (states_.size() == SolutionPart::kMostCount) {
    fail_at(text_, statement.offset,
            fmt::format("there are more equations than the limit of {}", SolutionPart::kMostCount));
  }
  if (states_.empty()) time_ = time;
  states_.push_back({name, std::move(statement)});
}

EquationReader::State* EquationReader::state_called_by(const Statement& statement) {
  if (statement.kind != Statement::Kind::equation || statement.right.empty()) return nullptr;
  const Postfix& call = statement.left.back();
  if (call.kind != Postfix::Kind::call || call.count != 1) return nullptr;
  const auto state = std::ranges::find(states_, normalized(call.text), &State::name);
  return state == states_.end() ? nullptr : &*state;
}

void EquationReader::add_initial_value(State& state, Statement statement) {
  if (state.initial) {
    fail_at(
        text_, statement.offset,
        fmt::format("{} has two initial values; a dose at a later time is a rate that is on for "
                    "a while, as in if(t > 12 and t < 12.1, dose/0.1, 0)",
                    quoted_text(state.name)));
  }
  statement.left.pop_back();
  if (is_like_date(statement.left)) {
    fail_at(text_, statement.offset,
            fmt::format("dates count days from the earliest, so its initial value is {}(0)",
                        printable(state.name)));
  }
  state.initial = std::move(statement);
}

void EquationReader::refuse_what_is_left(std::span<const Statement> statements) const {
  for (const Statement& statement : statements) {
    if (statement.kind != Statement::Kind::equation || is_head(statement)) continue;
    const Postfix& last = statement.left.back();
    if (statement.left_text.find("/d") != std::string_view::npos) {
      fail_at(text_, statement.offset,
              "an equation is written as dC/dt = ..., with nothing else on its left; for a second "
              "derivative, write two, as in dx/dt = v; dv/dt = -k*x");
    }
    const bool is_at_number =
        statement.left.size() == 2 && statement.left[0].kind == Postfix::Kind::number;
    if (last.kind == Postfix::Kind::call && last.count == 1 && (is_at_number || !states_.empty())) {
      fail_at(text_, statement.offset,
              fmt::format("{0} has an initial value but no equation, such as d{1}/d{2} = -k*{1}",
                          quoted_text(last.text), printable(last.text),
                          states_.empty() ? "t" : printable(time_.text)));
    }
  }
}

void EquationReader::read_states_as_columns(Expression& response) const {
  for (Postfix& entry : response) {
    if (entry.kind == Postfix::Kind::name && !entry.is_index &&
        std::ranges::count(states_, normalized(entry.text), &State::name) > 0)
      entry.kind = Postfix::Kind::quoted_name;
  }
}

NodeId EquationReader::initial_time(Expansion& expansion) const {
  std::optional<NodeId> common;
  for (const State& state : states_) {
    const Statement& initial = state.initial.value();
    const NodeId own =
        expansion.real(expansion.evaluate(initial.left), initial.offset, "the initial time");
    if (own != common.value_or(own))
      fail_at(text_, initial.offset, "all the initial values must be at the same time");
    common = own;
  }
  return common.value();
}

void EquationReader::check_initial_values(const OdeSystem& system) const {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const std::vector<std::size_t> used = leaves_of(
        system.graph, std::array{system.initial_values[i], system.initial_time}, Op::parameter);
    if (used.empty() || used.back() < system.input_count) continue;
    fail_at(text_, states_[i].initial.value().offset,
            "an initial value and its time can use neither a state nor the time; give a value that "
            "two states share a name of its own");
  }
}

void EquationReader::define_states(Expansion& expansion, Formula& formula) const {
  Graph& graph = formula.graph;
  graph.constant(0);  // What has no node yet points to the first, which must outlast the rewriting.
  auto system = std::make_shared<OdeSystem>();
  for (const State& state : states_) {
    expansion.define_as(state.name, state.rate,
                        graph.column(kFirstStateColumn + system->states.size()));
    system->states.push_back(state.name);
  }
  const auto value_of = [&](const Statement& statement, std::string_view role) {
    return expansion.real(expansion.evaluate(statement.right), statement.offset, role);
  };
  std::vector<NodeId> roots;
  roots.reserve(2 * states_.size() + 1);
  for (const State& state : states_) roots.push_back(value_of(state.rate, "a rate"));
  for (const State& state : states_)
    roots.push_back(value_of(state.initial.value(), "an initial value"));
  roots.push_back(initial_time(expansion));
  const NodeId time = expansion.real(expansion.evaluate({time_}), time_.offset, "the time");
  if (graph[time].uses_columns || !graph[time].uses_parameters)
    fail_at(text_, time_.offset, "the time must be a column of the data, or be defined from one");

  const auto differential_of = [&](const std::string& name) {
    return std::ranges::find(formula.names, "d" + name, &Name::text);
  };
  const auto differential = differential_of(normalized(time_.text));
  const auto is_differentiated = [&](const State& state) {
    return differential_of(state.name) != formula.names.end();
  };
  if (differential != formula.names.end() && !differential->quoted &&
      std::ranges::any_of(states_, is_differentiated)) {
    fail_at(text_, differential->offset,
            "a derivative stands only left of '='; to use a rate twice, give it a name, as in "
            "flow = k*G; dG/dt = -flow");
  }

  SystemBuilder builder(graph, time, roots, *system);
  if (system->input_count > SolutionPart::kMostCount) {
    fail_at(
        text_, states_.front().rate.offset,
        fmt::format("the equations use more names than the limit of {}", SolutionPart::kMostCount));
  }
  const std::vector<NodeId> copies = builder.copy();
  const auto count = std::ssize(states_);
  system->rates.assign(copies.begin(), copies.begin() + count);
  system->initial_values.assign(copies.begin() + count, copies.begin() + 2 * count);
  system->initial_time = copies.back();
  check_initial_values(*system);
  if (!separate_switches(*system)) {
    fail_at(text_, states_.front().rate.offset,
            "a rate has '==' on the time or a state, which holds only for an instant and so has no "
            "effect; write a stretch, as in if(t > 12 and t < 12.1, dose/0.1, 0)");
  }
  graph.equations = std::move(system);

  const NodeId list = list_of(graph, builder.inputs());
  expansion.rewrite_values([&](NodeId /*id*/, const Node& node) -> std::optional<NodeId> {
    if (node.op != Op::column || node.index < kFirstStateColumn) return std::nullopt;
    return solution_node(graph, list, time, {static_cast<int>(node.index - kFirstStateColumn)});
  });
  formula.equations = {.list = list,
                       .time = time,
                       .initial_time = roots.back(),
                       .time_offset = time_.offset,
                       .initial_offset = states_.front().initial.value().offset};
}

}  // namespace talweg
