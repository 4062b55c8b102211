// Further rotation keys from the small secret of lookups: for lifts that must be quieter than a
// lookup, and for picks that share a selector.
#pragma once

#include "compiler/Keys/ParameterSearch.h"

namespace lutc {

/// The least unit, for each coefficient of the small secret, in which every lift has a key.
Variance leastLiftUnit(const RingOffers &ring, const Workload &work);

/// At least what the lifts take, if the unit is at most `mostUnit`. Infinity if they have no keys
/// of that size.
double leastLiftSeconds(const Costs &costs, const RingOffers &ring, const Workload &work,
                        Variance mostUnit, uint64_t maxBytes);

/// Adds up to `limit` keys and gives each lift of `work` to one. False if some lift then has none.
bool addLiftKeys(FittedKeys &fitted, const Workload &work, const RingOffers &ring,
                 const Costs &costs,
                 llvm::function_ref<double(double seconds, uint64_t bytes)> scoreOf, size_t limit);

/// The most noise that the key for shared picks may have, in units.
double pickNoiseBound(SharedPicks method);

/// Adds the key for the shared picks of `work`. False if none is quiet
/// enough.
bool addPickKey(FittedKeys &fitted, const Workload &work, RingOffers &ring, SharedPicks method,
                const Costs &costs,
                llvm::function_ref<double(double seconds, uint64_t bytes)> scoreOf);

} // namespace lutc
