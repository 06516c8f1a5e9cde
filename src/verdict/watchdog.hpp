// A sum of no more squares than variables usually has a root. The way down to it may be a valley so
// narrow and bent that it takes thousands of steps, as in blind deconvolution. Newton's method for
// the equations cuts across in a few, but rises on the way. So it runs unchecked for a while, and
// is undone if it fails: the watchdog of Chamberlain, Powell, Lemaréchal and Pedersen (1982).
#pragma once

#include "solve/evaluator.hpp"

namespace talweg {

/// A regular root of the terms whose squares make up a formula, if full steps from x reach one.
/// Variables on a bound stay there. Nothing for any other objective.
std::optional<Point> root_by_full_steps(Evaluator& evaluator, const Vector& x);

/// Whether x is such a root, for moves that are slight beside the way that the descent has come.
bool is_regular_root(Evaluator& evaluator, const Vector& x);

}  // namespace talweg
