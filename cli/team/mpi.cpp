// A team whose members are MPI's ranks. MPI ends them all if one of its calls fails.
#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <numeric>

#include "team.hpp"

namespace talweg::cli {
namespace {

class MpiTeam final : public Team {
 public:
  MpiTeam() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) abort("this MPI cannot be called from several threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &ranks_on_machine_);
    MPI_Comm_free(&machine);
    MPI_Op_create(&combine_lists, /*commute=*/0, &combination_);
  }

  ~MpiTeam() override {
    // mpirun ends the others as soon as one rank fails, so none may leave before rank 0 has spoken.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Op_free(&combination_);
    MPI_Finalize();
  }
  MpiTeam(const MpiTeam&) = delete;
  MpiTeam& operator=(const MpiTeam&) = delete;

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t ranks_on_machine() const override { return ranks_on_machine_; }

  void broadcast(std::string& bytes) override {
    int length = rank_ == 0 ? as_count(bytes.size()) : 0;
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    bytes.resize(length);
    MPI_Bcast(bytes.data(), length, MPI_BYTE, 0, MPI_COMM_WORLD);
  }

  std::vector<std::string> gather(const std::string& bytes) override {
    const int length = as_count(bytes.size());
    std::vector<int> lengths(rank_ == 0 ? size_ : 0);
    MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
    std::string all(as_count(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0})), 0);
    std::vector<int> starts(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    MPI_Gatherv(bytes.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(), MPI_BYTE,
                0, MPI_COMM_WORLD);
    std::vector<std::string> each;
    for (std::size_t r = 0; r < lengths.size(); ++r)
      each.push_back(all.substr(starts[r], lengths[r]));
    return each;
  }

  void reduce(std::vector<double>& values, const Combine& combine) override {
    // As one element, which MPI cannot cut into pieces.
    MPI_Datatype list = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(as_count(values.size()), MPI_DOUBLE, &list);
    MPI_Type_commit(&list);
    current = {&combine, values.size()};
    const std::vector<double> mine = values;
    MPI_Reduce(mine.data(), values.data(), 1, list, combination_, 0, MPI_COMM_WORLD);
    MPI_Type_free(&list);
  }

  [[noreturn]] void abort(const std::string& message) override {
    constexpr int kBadInput = 2;
    std::cerr << "talweg: " << message << '\n';
    MPI_Abort(MPI_COMM_WORLD, kBadInput);
    std::_Exit(kBadInput);
  }

 private:
  struct Reduction {
    const Combine* combine;
    std::size_t length;
  };
  /// MPI gives an operation no context of its own.
  static inline Reduction current{};

  // NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature.
  static void combine_lists(void* earlier, void* later, int* /*lists*/, MPI_Datatype* /*type*/) {
    (*current.combine)({static_cast<const double*>(earlier), current.length},
                       {static_cast<double*>(later), current.length});
  }

  int as_count(std::size_t size) {
    if (size > std::numeric_limits<int>::max()) abort("a message exceeds MPI's limit of 2 GiB");
    return static_cast<int>(size);
  }

  int rank_ = 0;
  int size_ = 1;
  int ranks_on_machine_ = 1;
  MPI_Op combination_ = MPI_OP_NULL;
};

}  // namespace

std::unique_ptr<Team> join_team(const std::string& command_line) {
  // Starting MPI takes far longer than a small fit.
  if (!was_launched()) return nullptr;
  auto team = std::make_unique<MpiTeam>();
  std::string first = command_line;
  team->broadcast(first);
  if (first != command_line)
    team->abort("every rank must be given the same files, formula and options");
  return team;
}

}  // namespace talweg::cli
