// From the lines of a formula to the responses of a model, for a fit and for a saved model alike.
#pragma once

#include "formula/parser.hpp"
#include "model/model.hpp"

namespace talweg {

/// What stands for each name and each text comparison of a formula, in the formula's own graph.
struct Leaves {
  std::vector<NodeId> names;
  std::vector<NodeId> comparisons;
};

/// Fills in the responses and the derived quantities. The formula's graph has become the model's.
/// In `y ~ .` the response is left without arguments. Throws an InputError with a caret.
void add_responses(Model& model, const Formula& formula, const Leaves& leaves);

/// Throws an InputError if a line without columns fits its own width.
void refuse_fitted_widths(const Model& model);

/// Gives the plain responses the loss's family.
void apply_loss(Model& model, Loss loss);

/// Fills in the loss's form, the prediction and the log-densities, once no parameter will change.
/// With `all_densities`, a response has its log-density even where the loss does without.
void complete_responses(Model& model, bool all_densities = false);

}  // namespace talweg
