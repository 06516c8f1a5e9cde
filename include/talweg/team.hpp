// One fit, with its rows divided among several processes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "talweg/fit.hpp"

namespace talweg {

/// How the processes reach each other; the command's is MPI. Every rank makes the same calls in the
/// same order. Calls may come from any thread, but never two at once.
class TALWEG_API Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// How many ranks share this one's memory, itself included.
  [[nodiscard]] virtual std::size_t ranks_on_machine() const = 0;

  /// Gives every rank the bytes of rank 0.
  virtual void broadcast(std::string& bytes) = 0;
  /// Gives rank 0 the bytes of every rank, in order.
  virtual std::vector<std::string> gather(const std::string& bytes) = 0;

  /// Adds what lower ranks have to `later`. It is associative.
  using Combine = std::function<void(std::span<const double> earlier, std::span<double> later)>;
  /// Gives rank 0 the combination of all ranks' values, which are equally many.
  virtual void reduce(std::vector<double>& values, const Combine& combine) = 0;

  /// Ends all the processes, after a fault that the others cannot be told of.
  [[noreturn]] virtual void abort(const std::string& message) = 0;
};

/// Every rank calls this with the same arguments, and must see the same files. Rank 0 gets the
/// result. Bad input on any rank throws the same InputError on all.
TALWEG_API std::optional<FitResult> fit(std::string_view model, const Files& data,
                                        const FitOptions& options, Team& team);

}  // namespace talweg
