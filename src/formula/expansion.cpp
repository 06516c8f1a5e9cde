#include "formula/expansion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "formula/functions.hpp"
#include "formula/lexer.hpp"
#include "support/diagnostics.hpp"
#include "support/names.hpp"

namespace talweg {
namespace {

using Entry = Postfix::Kind;

/// The name and the arguments that the left side of an equation defines. An element's name is still
/// without its indices.
std::optional<Expansion::Defined> head_of(const Statement& statement) {
  const Postfix& last = statement.left.back();
  const auto before = std::span(statement.left).first(statement.left.size() - 1);
  const auto is_name = [](const Postfix& entry) { return entry.kind == Entry::name; };
  Expansion::Defined head{.name = normalized(last.text), .statement = &statement};
  if (last.kind == Entry::name && before.empty()) return head;
  if (last.kind == Entry::call && before.size() == last.count &&
      std::ranges::all_of(before, is_name)) {
    for (const Postfix& argument : before) head.arguments.push_back(normalized(argument.text));
    return head;
  }
  return last.kind == Entry::indexed_name ? std::optional(head) : std::nullopt;
}

bool is_element(const Statement& statement) {
  return statement.left.back().kind == Entry::indexed_name;
}

}  // namespace

bool is_head(const Statement& statement) { return head_of(statement).has_value(); }

// No entry is written in fewer than half a byte.
Expansion::Expansion(std::string_view text, const IsDeclared& is_declared, Formula& formula)
    : text_(text),
      formula_(formula),
      graph_(formula.graph),
      e_is_declared_(!is_declared || is_declared("e")),
      operations_left_(2 * text.size() + kMostExpandedOperations) {}

// Elements come last, since the n of x[n] = 1 may be defined anywhere.
std::vector<Expansion::Defined*> Expansion::define_all(std::span<const Statement> statements) {
  std::vector<Defined*> all(statements.size());
  for (const bool of_elements : {false, true}) {
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (statements[k].kind == Statement::Kind::equation &&
          is_element(statements[k]) == of_elements)
        all[k] = &define(statements[k]);
    }
  }
  std::erase(all, nullptr);
  return all;
}

Expansion::Defined& Expansion::define(const Statement& statement) {
  std::optional<Defined> head = head_of(statement);
  if (!head || statement.right.empty()) {
    fail_at(text_, statement.offset,
            "a definition is written as name = ... or f(u, v) = ..., and a response as y ~ ...");
  }
  if (std::set(head->arguments.begin(), head->arguments.end()).size() < head->arguments.size())
    fail_at(text_, statement.offset, "two arguments of this function have the same name");
  if (is_element(statement)) {
    const Stack indices = run_all(std::span(statement.left).first(statement.left.size() - 1));
    head->name = element_name(head->name, index_texts(statement.left.back(), indices));
    head->has_label = std::ranges::any_of(indices, &Operand::is_label);
  }
  const std::string name = head->name;
  auto& known = head->arguments.empty() ? values_ : functions_;
  const auto [entry, is_new] = known.emplace(name, std::move(*head));
  if (!is_new)
    fail_at(text_, statement.offset, fmt::format("{} is defined twice", quoted_text(name)));
  return entry->second;
}

void Expansion::define_as(const std::string& name, const Statement& statement, NodeId value) {
  const Defined defined{.name = name, .statement = &statement, .value = Complex{value}};
  if (const auto [known, is_new] = values_.emplace(name, defined); !is_new) {
    fail_at(text_, known->second.statement->offset,
            fmt::format("{} has an equation, and so cannot be defined too; its initial value is "
                        "written {}(0) = ...",
                        quoted_text(name), printable(name)));
  }
}

void Expansion::rewrite_values(const Graph::Rule& rule) {
  std::vector<NodeId*> places;
  for (auto& [name, defined] : values_) {
    auto* const number = defined.value ? std::get_if<Complex>(&*defined.value) : nullptr;
    if (number == nullptr) continue;
    places.push_back(&number->re);
    if (number->im) places.push_back(&*number->im);
  }
  graph_.rewrite_in_place(places, rule);
}

Value Expansion::evaluate(const Expression& expression) { return run(expression); }

Value Expansion::evaluate(Defined& defined) {
  const Expression& left = defined.statement->left;
  Stack arguments;
  for (std::size_t k = 0; k < defined.arguments.size(); ++k) {
    Postfix argument = left[k];
    argument.is_bracketed = true;
    arguments.push_back({Complex{variable(argument, defined.arguments[k])}});
  }
  return expand(defined, arguments, left.back());
}

NodeId Expansion::real(const Value& value, std::size_t offset, std::string_view role) const {
  const auto* number = std::get_if<Complex>(&value);
  if (number == nullptr)
    fail_at(text_, offset, fmt::format("{} must be a number, and not a distribution", role));
  if (number->im && !graph_.is_constant(*number->im, 0))
    fail_at(text_, offset, fmt::format("{} must be real; take its re, im, abs or arg", role));
  return number->re;
}

void Expansion::refuse_doubtful_e() const {
  if (!euler_offset_ || !index_of_name_.contains("e")) return;
  fail_at(text_, *euler_offset_,
          "'e' could be Euler's number here, but is a name elsewhere; write exp(...) for a power "
          "of the number, or (e) for the name");
}

Value Expansion::run(std::span<const Postfix> entries) {
  return std::move(run_all(entries).back().value);
}

Expansion::Stack Expansion::run_all(std::span<const Postfix> entries) {
  if (depth_++ > kDeepestNesting) {
    fail(entries.front(), fmt::format("definitions and sums are nested deeper than the limit of {}",
                                      kDeepestNesting));
  }
  count_operations(entries.size(), entries.front());
  constexpr std::size_t kUsualDepth = 8;
  Stack stack;
  stack.reserve(kUsualDepth);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const Postfix& entry = entries[k];
    if (entry.kind == Entry::sum) {
      Value total = sum(entry, entries.subspan(k + 1, entry.count), stack);
      stack.push_back({std::move(total)});
      k += entry.count;
    } else if (entry.kind == Entry::compared) {
      compare_with_text(entry, entries[k + 1], entries[k + 2], stack);
      ++k;
    } else {
      step(entry, stack);
    }
  }
  --depth_;
  return stack;
}

void Expansion::step(const Postfix& entry, Stack& stack) {
  const auto replace_last = [&](std::size_t count, const auto& compute) {
    Value value = compute(std::span<const Operand>(stack).last(count));
    stack.resize(stack.size() - count);
    stack.push_back({std::move(value)});
  };
  if (is_label(entry)) return stack.push_back({.label = normalized(entry.text)});
  switch (entry.kind) {
    case Entry::number: return stack.push_back({Complex{graph_.constant(entry.number)}});
    case Entry::imaginary:
      return stack.push_back({Complex{graph_.constant(0), graph_.constant(entry.number)}});
    case Entry::name: return stack.push_back(look_up(entry));
    case Entry::quoted_name:
      return stack.push_back({Complex{variable(entry, normalized(entry.text))}});
    case Entry::swap: return std::iter_swap(stack.end() - 1, stack.end() - 2);
    case Entry::operation:
      return replace_last(detail::info(entry.op).arity,
                          [&](auto operands) { return operate(entry.op, entry, operands); });
    case Entry::call:
      return replace_last(entry.count, [&](auto arguments) { return call(entry, arguments); });
    default:
      return replace_last(entry.count, [&](auto indices) { return indexed(entry, indices); });
  }
}

Expansion::Operand Expansion::look_up(const Postfix& entry) {
  const std::string name = normalized(entry.text);
  const auto innermost = std::find_if(scope_.locals.rbegin(), scope_.locals.rend(),
                                      [&](const auto& local) { return local.first == name; });
  if (innermost != scope_.locals.rend()) return {innermost->second};
  const bool is_defined = !scope_.call_of_ours && values_.contains(name);
  if (!is_defined && (name == "pi" || name == "π")) {
    if (!scope_.call_of_ours) formula_.constants.insert(name);
    return {Complex{graph_.constant(std::numbers::pi)}};
  }
  if (!is_defined && name == "e" && entry.is_base && !e_is_declared_) {
    euler_offset_ = entry.offset;
    return {.is_euler = true};
  }
  return {defined_or_variable(entry, name)};
}

Value Expansion::defined_or_variable(const Postfix& entry, const std::string& name) {
  const auto defined = values_.find(name);
  if (defined != values_.end()) return expand(defined->second, {}, entry);
  if (functions_.contains(name))
    fail(entry, fmt::format("{} is a function, and needs its arguments", quoted_text(name)));
  return Complex{variable(entry, name)};
}

NodeId Expansion::variable(const Postfix& entry, const std::string& name) {
  const auto [known, is_new] = index_of_name_.try_emplace(name, formula_.names.size());
  if (is_new) formula_.names.push_back({name, entry.offset});
  formula_.names[known->second].quoted |= entry.kind == Entry::quoted_name;
  formula_.names[known->second].bracketed |= entry.is_bracketed;
  return graph_.parameter(known->second);
}

/// Leaves two values, which compare as the column and the text do.
void Expansion::compare_with_text(const Postfix& column, const Postfix& text, const Postfix& next,
                                  Stack& stack) {
  const TextComparison comparison{normalized(column.text), normalized(text.text),
                                  !next.text.starts_with('=') && !next.text.starts_with('!'),
                                  column.offset};
  const auto is_its_name = [&](const auto& local) { return local.first == comparison.column; };
  if (std::ranges::any_of(scope_.locals, is_its_name) || values_.contains(comparison.column)) {
    fail(column, fmt::format("a text can be compared only with a column by its own name, and {} "
                             "is an argument or a definition",
                             quoted_text(comparison.column)));
  }
  auto& known = formula_.comparisons;
  auto place = std::ranges::find(known, comparison.offset, &TextComparison::offset);
  if (place == known.end()) place = known.insert(place, comparison);
  stack.push_back({Complex{graph_.column(place - known.begin())}});
  stack.push_back({Complex{graph_.constant(0)}});
}

Value Expansion::call(const Postfix& entry, std::span<const Operand> arguments) {
  if (Defined* const function = find_function(normalized(entry.text))) {
    const std::vector<std::string>& names = function->arguments;
    if (entry.count != names.size()) {
      require_count(entry, names.size(),
                    fmt::format(" ({})", printable(fmt::to_string(fmt::join(names, ", ")))));
    }
    return expand(*function, arguments, entry);
  }
  if (const std::optional<Op> op = operation_named(entry.text)) {
    if (op != Op::min && op != Op::max) {
      require_count(entry, detail::info(*op).arity);
      return operate(*op, entry, arguments);
    }
    if (arguments.size() < 2) require_count(entry, 2, " or more");
    Operand extreme = arguments[1];
    for (std::size_t k = arguments.size() - 1; k > 1; --k)
      extreme = {operate(*op, entry, std::array{extreme, arguments[k]})};
    return operate(*op, entry, std::array{arguments[0], extreme});
  }
  if (const std::optional<FamilyName> family = family_named(entry.text)) {
    require_count(entry, family->arity, fmt::format(" ({})", family->arguments));
    return distribution(family->family, entry, arguments);
  }
  if (!is_complex_function(entry.text)) fail_unknown_function(entry);
  require_count(entry, 1);
  return complex_part(entry, arguments[0]);
}

/// The user's wins, except inside one of ours.
Expansion::Defined* Expansion::find_function(const std::string& name) {
  if (const auto own = functions_.find(name); own != functions_.end() && !scope_.call_of_ours)
    return &own->second;
  if (operation_named(name)) return nullptr;
  if (const auto ours = our_functions_.find(name); ours != our_functions_.end())
    return &ours->second;
  const std::optional<std::string_view> definition = definition_named(name);
  if (!definition) return nullptr;
  Defined ours =
      head_of(our_statements_.emplace_back(parse_statements(*definition).front())).value();
  ours.is_ours = true;
  return &our_functions_.emplace(name, std::move(ours)).first->second;
}

Value Expansion::expand(Defined& defined, std::span<const Operand> arguments, const Postfix& use) {
  if (defined.value) return *defined.value;
  if (defined.is_open)
    fail(use, fmt::format("the definition of {} is circular", quoted_text(defined.name)));
  Scope inner;
  if (defined.is_ours) inner.call_of_ours = scope_.call_of_ours.value_or(use.offset);
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    // It is the first of a function that the user calls pow.
    if (arguments[k].is_euler) fail(use, "write exp(1) for Euler's number, or (e) for the name");
    inner.locals.emplace_back(defined.arguments[k], arguments[k].value);
  }
  Scope outer = std::exchange(scope_, std::move(inner));
  defined.is_open = true;
  Value value = run(defined.statement->right);
  defined.is_open = false;
  scope_ = std::move(outer);
  if (arguments.empty()) defined.value = value;
  return value;
}

Value Expansion::operate(Op op, const Postfix& entry, std::span<const Operand> operands) {
  if (operands[0].is_euler) {
    // In a^2 + e^2 it is more likely a name.
    const Complex exponent = number(operands[1], entry);
    if (!exponent.im && graph_[exponent.re].op == Op::constant) {
      fail_at(text_, euler_offset_.value_or(0),
              "'e' could be Euler's number or a name here; write exp(...) for a power of the "
              "number, or (e) for the name");
    }
    return operate(Op::exp, entry, operands.last(1));
  }
  if (op == Op::select) return choose(entry, operands);
  const Complex a = number(operands.front(), entry);
  const Complex b = number(operands.back(), entry);
  if (a.im || b.im) {
    if (const std::optional<Complex> result = apply_complex(graph_, op, a, b)) return *result;
  }
  const std::size_t offset = scope_.call_of_ours.value_or(entry.offset);
  constexpr std::string_view kRole = "what this works on";
  return Complex{graph_.apply(op, real(a, offset, kRole), real(b, offset, kRole))};
}

Value Expansion::choose(const Postfix& entry, std::span<const Operand> operands) {
  const NodeId condition = real(operands[0].value, entry.offset, "the condition");
  const Complex yes = number(operands[1], entry);
  const Complex no = number(operands[2], entry);
  Complex chosen{graph_.apply(Op::select, condition, yes.re, no.re)};
  if (yes.im || no.im) {
    const NodeId zero = graph_.constant(0);
    chosen.im = graph_.apply(Op::select, condition, yes.im.value_or(zero), no.im.value_or(zero));
  }
  return chosen;
}

Value Expansion::complex_part(const Postfix& entry, const Operand& operand) {
  const Complex z = number(operand, entry);
  const NodeId im = z.im.value_or(graph_.constant(0));
  if (entry.text == "re") return Complex{z.re};
  if (entry.text == "im") return Complex{im};
  if (entry.text == "arg") return Complex{complex_argument(graph_, z)};
  return z.im ? Complex{z.re, graph_.apply(Op::negate, im)} : z;
}

Value Expansion::distribution(Family family, const Postfix& entry,
                              std::span<const Operand> arguments) {
  // Definitions could double the components with each line.
  constexpr std::size_t kMostArguments = 400;
  Distribution made{family};
  for (const Operand& argument : arguments) {
    if (family != Family::mixture || made.arguments.empty()) {
      made.arguments.push_back(
          real(argument.value, entry.offset, fmt::format("this argument of {}", entry.text)));
    } else if (const auto* component = std::get_if<Distribution>(&argument.value)) {
      made.components.push_back(*component);
    } else {
      fail(entry,
           "a mixture is of two distributions, as in mixture(w, normal(a, s), normal(b, s))");
    }
  }
  const std::size_t size = made.all_arguments().size();
  if (size > kMostArguments)
    fail(entry,
         fmt::format("this mixture has more arguments than the limit of {}", kMostArguments));
  count_operations(size, entry);
  return made;
}

Complex Expansion::number(const Operand& operand, const Postfix& user) const {
  if (const auto* found = std::get_if<Complex>(&operand.value)) return *found;
  fail(user, fmt::format("{} is a distribution, which stands alone right of '~' or in a mixture; "
                         "gaussian is the curve",
                         name_of(std::get<Distribution>(operand.value).family)));
}

void Expansion::require_count(const Postfix& call, std::size_t wanted,
                              std::string_view remark) const {
  if (call.count == wanted) return;
  fail(call, fmt::format("{} takes {} argument{}{}, not {}", printable(call.text), wanted,
                         wanted > 1 ? "s" : "", remark, call.count));
}

void Expansion::count_operations(std::size_t count, const Postfix& entry) {
  if (count > operations_left_) {
    fail(entry, fmt::format("written out, the sums and functions pass the limit of {} operations",
                            kMostExpandedOperations));
  }
  operations_left_ -= count;
}

void Expansion::fail(const Postfix& entry, const std::string& problem) const {
  fail_at(text_, scope_.call_of_ours.value_or(entry.offset), problem);
}

void Expansion::fail_unknown_function(const Postfix& call) const {
  if (call.text == "sum") fail(call, "a sum is written as sum(i = 1:3, a[i]*x^i)");
  if (call.text == "exponential")
    fail(call, "the exponential distribution is weibull(1, mean), and the function is exp");
  const std::string name = normalized(call.text);
  const auto defined = values_.find(name);
  if (defined != values_.end() && !is_head(*defined->second.statement))
    fail(call, fmt::format("a state stands for its value at each row's time, so write {} alone; "
                           "for a product, put '*' before the bracket",
                           printable(name)));
  std::vector<std::string> own;
  for (const auto& entry : functions_) own.push_back(entry.first);
  const auto suggestion =
      defined != values_.end() ? std::nullopt : suggested_function(call.text, std::move(own));
  const std::string advice = suggestion ? fmt::format("did you mean {}?", printable(*suggestion))
                                        : "for a product, put '*' before the bracket";
  fail(call, fmt::format("there is no function {}; {}", quoted_text(call.text), advice));
}

}  // namespace talweg
