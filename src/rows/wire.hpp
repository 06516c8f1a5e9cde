// Programs and the results of passes, in the forms in which they travel between ranks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "rows/scans.hpp"

namespace talweg::wire {

/// For the same build of this library, on machines of the same byte order.
std::string pack(const Program& program);
Program unpack_program(const std::string& bytes);

using Numbers = std::vector<double>;

std::string to_bytes(const Numbers& numbers);
Numbers from_bytes(const std::string& bytes);

/// Each result becomes as many numbers on every rank. `unpack` fills in a result of the right size.
Numbers pack(const RowSums& sums);
Numbers pack(const PreciseSums& sums);
Numbers pack(const Extremes& extremes);
Numbers pack(const Tally& tally);
void unpack(std::span<const double> numbers, RowSums& sums);
void unpack(std::span<const double> numbers, PreciseSums& sums);
void unpack(std::span<const double> numbers, Extremes& extremes);
void unpack(std::span<const double> numbers, Tally& tally);

}  // namespace talweg::wire
