// The dense and pruned Viterbi decoders, which find the best path through one part of a model.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "grid.hpp"

namespace sentrack {

// A path through one part, as the slot of each axis in each frame.
struct Route {
    std::vector<std::uint32_t> slots;  // (the part's axes, T), or empty where no path exists
    bool optimal = true;
};

// Visits every node. Returns nullopt if that does not fit in memory.
std::optional<Route> decode_dense(const Context& context, const Part& part, Precision precision);

bool fits_dense(const Context& context, const Part& part);

// Visits only nodes that might lie on the best path, and keeps at most `beam` of them alive if that is not 0. Returns
// nullopt if they do not fit in memory, or would take more than about `patience` nanoseconds.
std::optional<Route> decode_pruned(const Context& context, const Part& part, std::size_t beam, double patience);

// Tries the pruned decoder and then the dense one, as the options allow. Throws InputError if neither fits in memory.
Route decode(const Context& context, const Part& part, const Options& options);

}  // namespace sentrack
