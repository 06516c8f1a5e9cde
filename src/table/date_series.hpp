// What the order of a column of dates shows about how its cells were meant. The values are seconds
// as in dates.hpp, and every rank of a team makes the same calls.
#pragma once

#include "support/store.hpp"
#include "table/dates.hpp"

namespace talweg {

class Team;

/// Completes each moment by the date that its numbers give in this order.
void add_midnights(Store<double>& seconds, const Store<DateNumbers>& numbers, DateOrder order);

/// The sum of the distances from each row to the next, with the numbers read in this order.
double path_length(const Store<double>& seconds, const Store<DateNumbers>& numbers, DateOrder order,
                   Team* team);

/// Whether times of day are in order, rising or falling, but for steps across midnight.
bool passes_midnight(const Store<double>& seconds, Team* team);

/// Whether dates that were given years from 1969 to 2068 would lie closer together if their
/// century began with some other year.
bool may_jump_a_century(const Store<double>& seconds, Team* team);

/// Whether cells such as Jan-24, read as a month and a year, would better be days of one year.
bool may_be_days_of_months(const Store<double>& seconds, Team* team);

}  // namespace talweg
