#include <ostream>
#include <utility>

#include "report/layout.hpp"
#include "talweg/model.hpp"

namespace talweg {

std::ostream& operator<<(std::ostream& out, const Prediction& prediction) {
  if (!prediction.by.empty()) out << csv_text(prediction.by) << ',';
  for (const std::string& name : prediction.input_names) out << csv_text(name) << ',';
  const bool has_several = !prediction.responses.empty();
  const auto responses = has_several ? std::span(prediction.responses)
                                     : std::span<const PredictedResponse>(
                                           static_cast<const PredictedResponse*>(&prediction), 1);
  const char* separator = "";
  for (const PredictedResponse& response : responses) {
    for (const char* column :
         {"predicted", "confidence_low", "confidence_high", "prediction_low", "prediction_high"})
      out << std::exchange(separator, ",")
          << csv_text((has_several ? response.name + '_' : "") + column);
  }
  out << '\n';
  for (std::size_t row = 0; row < prediction.predicted.size(); ++row) {
    std::string line = prediction.by.empty() ? "" : csv_text(prediction.groups[row]) + ',';
    for (std::size_t j = 0; j < prediction.inputs.size(); ++j) {
      const auto origin = prediction.origins.find(prediction.input_names[j]);
      const double value = prediction.inputs[j][row];
      line += (origin == prediction.origins.end() ? csv_number(value)
                                                  : to_string(origin->second, value)) +
              ',';
    }
    for (const PredictedResponse& response : responses) {
      for (const auto* column :
           {&response.predicted, &response.confidence_low, &response.confidence_high,
            &response.prediction_low, &response.prediction_high})
        line += csv_number((*column)[row]) + ',';
    }
    line.back() = '\n';
    out << line;
  }
  return out;
}

}  // namespace talweg
