#include "objective/rows_for.hpp"

#include "objective/function_rows.hpp"
#include "objective/gathered_rows.hpp"
#include "objective/shifted_rows.hpp"

namespace talweg {

std::unique_ptr<RowSet> rows_for(const Model& model, const Box& box, Rows rows) {
  if (model.function) return std::make_unique<FunctionRows>(model, box, std::move(rows));
  if (model.is_gathered()) return std::make_unique<GatheredRows>(model, std::move(rows));
  if (model.predictor_errors) return std::make_unique<ShiftedRows>(model, std::move(rows));
  return std::make_unique<LocalRows>(std::move(rows));
}

}  // namespace talweg
