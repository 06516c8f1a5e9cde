// The part of the expansion that has to do with whole numbers: sums, ranges and subscripts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formula/expansion.hpp"
#include "support/names.hpp"

namespace talweg {

Value Expansion::sum(const Postfix& entry, std::span<const Postfix> term, Stack& stack) {
  constexpr std::string_view kProblem =
      "the limits of a sum must be whole numbers, or defined as such";
  if (most_written_out) {
    const NodeId from = real(stack[stack.size() - 2].value, entry.offset, "a limit");
    const NodeId to = real(stack.back().value, entry.offset, "a limit");
    const Node span = graph_[graph_.apply(Op::subtract, to, from)];
    if (span.uses_parameters) fail(entry, std::string(kProblem));
    if (span.uses_columns || span.value >= *most_written_out) {
      stack.resize(stack.size() - 2);
      return long_sum(entry, term, from, to);
    }
  }
  const std::int64_t first = whole_number(stack[stack.size() - 2], entry, kProblem);
  const std::int64_t last = whole_number(stack.back(), entry, kProblem);
  stack.resize(stack.size() - 2);
  if (last - first > static_cast<std::int64_t>(operations_left_ / term.size()))
    count_operations(operations_left_ + 1, entry);

  Operand total{Complex{graph_.constant(0)}};
  const std::string index = normalized(entry.text);
  for (std::int64_t i = first; i <= last; ++i) {
    scope_.locals.emplace_back(index, Complex{graph_.constant(static_cast<double>(i))});
    total = {operate(Op::add, entry, std::array{total, Operand{run(term)}})};
    scope_.locals.pop_back();
  }
  return total.value;
}

void Expansion::for_each_index(std::span<const IndexRange> ranges, const std::string& outer,
                               const std::function<void(const std::string&)>& visit) {
  if (ranges.empty()) return visit(outer);
  const IndexRange& range = ranges.front();
  constexpr std::string_view kProblem =
      "the limits of a range must be whole numbers, or defined as such";
  const std::int64_t first = whole_number({run(range.first)}, range.index, kProblem);
  const std::int64_t last = whole_number({run(range.last)}, range.index, kProblem);
  count_operations(std::max<std::int64_t>(last - first, 0), range.index);
  const std::string index = normalized(range.index.text);
  for (std::int64_t i = first; i <= last; ++i) {
    scope_.locals.emplace_back(index, Complex{graph_.constant(static_cast<double>(i))});
    for_each_index(ranges.subspan(1),
                   fmt::format("{}{} {} = {}", outer, outer.empty() ? " for" : ",", index, i),
                   visit);
    scope_.locals.pop_back();
  }
}

Value Expansion::long_sum(const Postfix& entry, std::span<const Postfix> term, NodeId first,
                          NodeId last) {
  const std::size_t column = long_sum_count_++;
  scope_.locals.emplace_back(normalized(entry.text), Complex{graph_.column(column)});
  const NodeId each = real(run(term), entry.offset, "the term");
  scope_.locals.pop_back();
  const NodeId whole = variable(entry, fmt::format("[sum {}]", column));
  formula_.long_sums[graph_[whole].index] = {column, first, last, each, entry.offset};
  return Complex{whole};
}

void Expansion::list_defined_elements() {
  for (auto& [name, defined] : values_) {
    if (name.ends_with(']'))
      formula_.defined_elements[name] = real(evaluate(defined), defined.statement->offset, name);
  }
}

/// A name alone in the brackets of another, unless it has a value.
bool Expansion::is_label(const Postfix& entry) const {
  if (!entry.is_index) return false;
  const std::string name = normalized(entry.text);
  const auto is_its_name = [&](const auto& local) { return local.first == name; };
  return entry.kind == Postfix::Kind::quoted_name ||
         (std::ranges::none_of(scope_.locals, is_its_name) && !values_.contains(name));
}

std::vector<std::string> Expansion::index_texts(const Postfix& entry,
                                                std::span<const Operand> indices) const {
  constexpr std::string_view kProblem =
      "an index must be a column of labels, or a whole number such as that of a sum";
  std::vector<std::string> texts;
  for (const Operand& index : indices)
    texts.push_back(index.is_label() ? index.label
                                     : fmt::to_string(whole_number(index, entry, kProblem)));
  return texts;
}

Value Expansion::indexed(const Postfix& entry, std::span<const Operand> indices) {
  const bool has_labels = std::ranges::any_of(indices, &Operand::is_label);
  if (most_written_out && !has_labels) return subscripted(entry, indices);
  const std::vector<std::string> texts = index_texts(entry, indices);
  const std::string name = element_name(normalized(entry.text), texts);
  Value value = defined_or_variable(entry, name);
  if (has_labels && !values_.contains(name))
    formula_.names[index_of_name_.at(name)].indices = texts;
  return value;
}

Value Expansion::subscripted(const Postfix& entry, std::span<const Operand> indices) {
  Subscripted element{normalized(entry.text)};
  for (const Operand& index : indices) {
    element.indices.push_back(real(index.value, entry.offset, "an index"));
    if (graph_[element.indices.back()].uses_parameters)
      fail(entry, "an index cannot be a variable");
  }
  const NodeId leaf =
      variable(entry, fmt::format("{}[#{}]", element.base, fmt::join(element.indices, "#")));
  formula_.subscripted[graph_[leaf].index] = std::move(element);
  return Complex{leaf};
}

std::int64_t Expansion::whole_number(const Operand& operand, const Postfix& user,
                                     std::string_view problem) const {
  constexpr double kLargest = 1e15;  // A double holds every whole number up to this.
  const Complex z = number(operand, user);
  const Node node = graph_[z.re];
  if (z.im || node.op != Op::constant || node.value != std::round(node.value) ||
      std::abs(node.value) > kLargest)
    fail(user, std::string(problem));
  return static_cast<std::int64_t>(node.value);
}

}  // namespace talweg
