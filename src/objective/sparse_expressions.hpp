// Many expressions, each in a few of many variables, with their exact sparse derivatives. They are
// swept as they stand, since each may have a form of its own, and to compile them all would take
// longer than to solve.
#pragma once

#include "formula/graph.hpp"
#include "objective/objective.hpp"

namespace talweg {

/// Threads may share one.
class SparseExpressions {
 public:
  /// Throws an InputError if they do not fit in memory.
  SparseExpressions(const Graph& graph, std::span<const NodeId> roots);

  [[nodiscard]] bool is_linear(std::size_t row) const { return rows_[row].is_linear; }

  [[nodiscard]] Vector values(const Vector& x) const;
  [[nodiscard]] ConstraintValues values_and_slopes(const Vector& x) const;
  /// Adds the Hessian of the weighted sum of the expressions.
  void add_hessian(const Vector& x, const Vector& weights, Triplets& hessian) const;

 private:
  /// A node that varies, among those that some root depends on.
  struct Member {
    static constexpr std::int32_t kConstant = -1;

    NodeId id;
    std::array<std::int32_t, 3> operands;  ///< Their places among that root's members.
  };
  /// A root's range of `members_`. It is itself the last.
  struct Part {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Row {
    NodeId root;
    Part part;
    bool is_linear = true;
  };
  /// A summand that is not linear. Its Hessian takes a sweep for each of its variables.
  struct Element {
    NodeId root;
    Part part;
  };
  /// An element's factor in a row. Neighbouring rows often share one.
  struct Use {
    Index row;
    NodeId element;
    double weight;
  };
  class Sweeps;

  [[nodiscard]] std::span<const Member> members_of(Part part) const {
    return std::span(members_).subspan(part.begin, part.end - part.begin);
  }
  [[nodiscard]] std::size_t count_variables(Part part) const;
  [[nodiscard]] std::vector<double> values_of_nodes(const Vector& x) const;
  void add_hessian(const Element& element, double weight, Sweeps& sweeps, Triplets& hessian) const;
  Part collect(NodeId root, std::vector<std::int32_t>& places);
  void split_into_elements(Index row, std::vector<double>& weights);

  std::vector<Node> nodes_;
  std::vector<Member> members_;
  std::vector<Row> rows_;
  std::vector<Element> elements_;
  std::vector<Use> uses_;
  std::size_t slope_count_ = 0;
};

}  // namespace talweg
