// Expressions to nodes of a graph, with definitions, functions, sums and complex numbers written
// out.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <variant>

#include "formula/complex.hpp"
#include "formula/parser.hpp"

namespace talweg {

using Value = std::variant<Complex, Distribution>;

/// Whether the left side of an equation is a name, or a function of names.
bool is_head(const Statement& statement);

class Expansion {
 public:
  /// It fills in the formula's graph, names, comparisons and constants.
  Expansion(std::string_view text, const IsDeclared& is_declared, Formula& formula);

  struct Defined {
    std::string name;
    std::vector<std::string> arguments;
    const Statement* statement;
    bool has_label = false;  ///< It is an element, and some index has no value.
    bool is_ours = false;
    bool is_open = false;        ///< It is being expanded.
    std::optional<Value> value;  ///< Of one without arguments, once it has been used.
  };

  /// Returns what each equation among the statements defines, in order. They must outlive this.
  std::vector<Defined*> define_all(std::span<const Statement> statements);

  /// Gives a name a value of the caller's. `statement` is for messages, and must outlive this.
  void define_as(const std::string& name, const Statement& statement, NodeId value);
  /// Changes the values that definitions have so far, as Graph::rewrite does.
  void rewrite_values(const Graph::Rule& rule);

  Value evaluate(const Expression& expression);
  /// Each argument of a function stands for the variable of its own name.
  Value evaluate(Defined& defined);

  /// Gives the indices each of their values in turn, and calls `visit` with a text such as
  /// " for i = 2, j = 5". `outer` is that text so far.
  void for_each_index(std::span<const IndexRange> ranges, const std::string& outer,
                      const std::function<void(const std::string&)>& visit);

  /// Throws an InputError unless the value is a real number.
  [[nodiscard]] NodeId real(const Value& value, std::size_t offset, std::string_view role) const;

  /// Once all is evaluated.
  void refuse_doubtful_e() const;
  void list_defined_elements();

  /// As in parse_with_long_sums. Without it, all sums are written out.
  std::optional<int> most_written_out;

 private:
  /// The arguments of the function that is being expanded, and the indices of its sums.
  struct Scope {
    std::vector<std::pair<std::string, Value>> locals;
    std::optional<std::size_t>
        call_of_ours;  ///< The offset of that, inside one of our definitions.
  };

  /// `e` as the base of a power has no value of its own.
  struct Operand {
    Value value;
    bool is_euler = false;
    std::string label;  ///< In place of a value: an index that names a column or a label.

    [[nodiscard]] bool is_label() const { return !label.empty(); }
  };
  using Stack = std::vector<Operand>;

  Defined& define(const Statement& statement);
  Value run(std::span<const Postfix> entries);
  Stack run_all(std::span<const Postfix> entries);
  void step(const Postfix& entry, Stack& stack);
  Value sum(const Postfix& entry, std::span<const Postfix> term, Stack& stack);
  Value long_sum(const Postfix& entry, std::span<const Postfix> term, NodeId first, NodeId last);
  [[nodiscard]] bool is_label(const Postfix& entry) const;
  Operand look_up(const Postfix& entry);
  [[nodiscard]] std::vector<std::string> index_texts(const Postfix& entry,
                                                     std::span<const Operand> indices) const;
  Value indexed(const Postfix& entry, std::span<const Operand> indices);
  Value subscripted(const Postfix& entry, std::span<const Operand> indices);
  Value defined_or_variable(const Postfix& entry, const std::string& name);
  NodeId variable(const Postfix& entry, const std::string& name);
  void compare_with_text(const Postfix& column, const Postfix& text, const Postfix& next,
                         Stack& stack);

  Value call(const Postfix& entry, std::span<const Operand> arguments);
  Value expand(Defined& defined, std::span<const Operand> arguments, const Postfix& use);
  Defined* find_function(const std::string& name);
  Value operate(Op op, const Postfix& entry, std::span<const Operand> operands);
  Value choose(const Postfix& entry, std::span<const Operand> operands);
  Value complex_part(const Postfix& entry, const Operand& operand);
  Value distribution(Family family, const Postfix& entry, std::span<const Operand> arguments);

  [[nodiscard]] Complex number(const Operand& operand, const Postfix& user) const;
  [[nodiscard]] std::int64_t whole_number(const Operand& operand, const Postfix& user,
                                          std::string_view problem) const;
  void require_count(const Postfix& call, std::size_t wanted, std::string_view remark = "") const;
  void count_operations(std::size_t count, const Postfix& entry);
  [[noreturn]] void fail(const Postfix& entry, const std::string& problem) const;
  [[noreturn]] void fail_unknown_function(const Postfix& call) const;

  std::string_view text_;
  Formula& formula_;
  Graph& graph_;
  bool e_is_declared_;
  std::optional<std::size_t> euler_offset_;
  std::unordered_map<std::string, std::size_t> index_of_name_;
  std::map<std::string, Defined> values_;
  std::map<std::string, Defined> functions_;
  std::map<std::string, Defined> our_functions_;
  std::deque<Statement> our_statements_;
  Scope scope_;
  int depth_ = 0;
  std::size_t long_sum_count_ = 0;
  std::size_t operations_left_;
};

}  // namespace talweg
