// The two ways to the best path through a part.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "grid.hpp"

namespace sentrack {

struct Route {
    std::vector<std::uint32_t> slots;  // (the part's axes, T), or empty where no path exists
    bool optimal = true;
};

// Visits every node. Gives nothing if that does not fit in memory.
std::optional<Route> decode_dense(const Context& context, const Part& part);

bool fits_dense(const Context& context, const Part& part);

// Visits only nodes that might lie on the best path, or at most `beam` of them if that is not 0. Gives
// nothing if they do not fit in memory, or would take more than about `patience` nanoseconds.
std::optional<Route> decode_pruned(const Context& context, const Part& part, std::size_t beam, double patience);

// By whichever way the options and the part call for. Throws InputError if neither fits in memory.
Route decode(const Context& context, const Part& part, const Options& options);

}  // namespace sentrack
