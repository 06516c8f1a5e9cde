#include "table/row_collector.hpp"

namespace talweg {

RowCollector::RowCollector(std::span<const ColumnReader::Kind> kinds, const ReadSettings& settings)
    : settings_(settings), budget_(settings.memory), all_(kinds), pending_(kinds) {}

bool RowCollector::spill_beyond(std::size_t bytes) {
  // Finding the default takes longer than reading a small file.
  constexpr std::size_t kTrifle = std::size_t{1} << 20;
  if (!budget_ && bytes > kTrifle) budget_ = settings_.memory_budget();
  // The other half is for samples, computed columns and sorting into groups.
  if (!spilled_ && budget_ && bytes > *budget_ / 2) {
    all_.move_to(std::make_shared<ScratchFile>());
    spilled_ = true;
  }
  return spilled_;
}

void RowCollector::append(RowsRead& later) {
  constexpr std::size_t kBytesPerWrite = std::size_t{2} << 20;
  if (spilled_) {
    pending_.append(later);
    if (pending_.bytes_in_memory() >= kBytesPerWrite) all_.append(pending_);
  } else {
    all_.append(later);
    spill_beyond(all_.bytes_in_memory());
  }
}

void RowCollector::expect(std::size_t rows) {
  if (spill_beyond(rows * all_.columns.size() * sizeof(double))) return;
  // Growing by doubling would hold the columns twice; pages that are reserved and unused are free.
  for (ColumnReader& column : all_.columns) column.reserve(rows + rows / 10);
}

RowsRead RowCollector::finish() {
  if (spilled_) all_.append(pending_);
  return std::move(all_);
}

}  // namespace talweg
