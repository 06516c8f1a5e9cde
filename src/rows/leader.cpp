#include "rows/leader.hpp"

#include <algorithm>
#include <type_traits>

#include "rows/wire.hpp"
#include "support/parallel.hpp"

namespace talweg {

template <class Answer>
Answer Leader::ask(Question question, const Program* program,
                   Answer (Holder::*answer)(const Question&)) {
  const std::scoped_lock lock(mutex_);
  if (program != nullptr) {
    const auto [known, is_new] =
        programs_sent_.emplace(wire::pack(*program), programs_sent_.size());
    question.program = known->second;
    if (is_new) question.new_program = known->first;
  }
  std::string bytes = question.encoded();
  team_.broadcast(bytes);
  Answer result;
  try {
    run_isolated([&] { result = (holder_.*answer)(question); });
  } catch (const std::exception& error) {
    // The others are waiting for this rank's share of the answer.
    holder_.abort(error);
  }
  if constexpr (std::is_same_v<Answer, RowSums>) {
    const std::size_t size =
        bytes.size() - question.new_program.size() + wire::pack(result).size() * sizeof(double);
    traffic_.bytes_per_pass = std::max(traffic_.bytes_per_pass, size);
    ++traffic_.passes;
  }
  return result;
}

class Leader::SpreadRows final : public RowSet {
 public:
  SpreadRows(Leader& leader, std::size_t part)
      : leader_(leader), part_(part), starts_(leader.holder_.starts(part)) {}

  [[nodiscard]] std::size_t count() const override { return starts_.back(); }
  [[nodiscard]] const Rows* in_memory() const override { return nullptr; }

  [[nodiscard]] RowSums sum(const Program& program, std::span<const double> parameters,
                            const SumRequest& request) const override {
    return leader_.ask(question(Kind::sums, parameters,
                                {static_cast<std::size_t>(request.plain_count),
                                 static_cast<std::size_t>(request.square)}),
                       &program, &Holder::sums);
  }

  [[nodiscard]] PreciseSums sum_precisely(const Program& program,
                                          std::span<const double> parameters,
                                          Index plain_count) const override {
    return leader_.ask(
        question(Kind::precise_sums, parameters, {static_cast<std::size_t>(plain_count)}), &program,
        &Holder::precise_sums);
  }

  [[nodiscard]] Extremes extremes(const Program& program, std::span<const double> parameters,
                                  std::size_t begin, std::size_t end) const override {
    return leader_.ask(question(Kind::extremes, parameters, {begin, end}), &program,
                       &Holder::extremes);
  }

  [[nodiscard]] Tally tally(const Program& program, std::span<const double> parameters,
                            const Bins& bins) const override {
    Question asked = question(Kind::tally, parameters, {bins.count});
    asked.numbers.insert(asked.numbers.end(), {bins.low, bins.high});
    return leader_.ask(std::move(asked), &program, &Holder::tally);
  }

  [[nodiscard]] RowSubset take(std::span<const std::size_t> chosen) const override {
    const std::vector<std::vector<double>> shares = leader_.ask(
        question(Kind::cells, {}, {chosen.begin(), chosen.end()}), nullptr, &Holder::cells);
    const std::size_t width = leader_.holder_.width();
    std::vector<std::size_t> taken(shares.size());
    std::vector<double> cells;
    cells.reserve(width * chosen.size());
    for (std::size_t j = 0; j < width; ++j) {
      for (const std::size_t row : chosen) {
        const auto rank =
            std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
        cells.push_back(shares[rank][taken[rank]++]);
      }
    }
    return {std::move(cells), width};
  }

 private:
  using Kind = Question::Kind;

  [[nodiscard]] Question question(Kind kind, std::span<const double> parameters,
                                  std::vector<std::size_t> counts) const {
    return {.kind = kind,
            .part = part_,
            .numbers = {parameters.begin(), parameters.end()},
            .counts = std::move(counts)};
  }

  Leader& leader_;
  std::size_t part_;
  const std::vector<std::size_t>& starts_;
};

// NOLINTNEXTLINE(bugprone-exception-escape): ranks that cannot be dismissed would wait for ever.
Leader::~Leader() {
  std::string bytes = Question{Question::Kind::dismissal}.encoded();
  team_.broadcast(bytes);
}

std::unique_ptr<RowSet> Leader::rows(std::size_t part) {
  return std::make_unique<SpreadRows>(*this, part);
}

std::string Leader::place(std::size_t row) {
  return ask({.kind = Question::Kind::place, .counts = {row}}, nullptr, &Holder::place);
}

}  // namespace talweg
