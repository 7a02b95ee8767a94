#pragma once

#include <vector>

#include "sentrack/lattice.hpp"

struct Enumerated {
    double best, log_sum;
    std::vector<double> first_tracker;  // (T, J) posteriors
};

// Walks every path of a tiny lattice.
Enumerated enumerate(const sentrack::Lattice& lattice);
