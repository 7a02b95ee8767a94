#pragma once

#include <cstdint>
#include <deque>
#include <random>
#include <vector>

#include "sentrack/lattice.hpp"

struct Recipe {
    std::size_t frames;
    std::vector<std::size_t> boxes, states;  // for each tracker, and for each word
    double forbidden = 0;                    // the share of scores that are -inf
    double spread = 1;                       // 0 gives small whole numbers, and so ties
    bool is_chained = false;                 // whether word w takes the trackers w and w + 1
};

// A seeded lattice that owns its numbers. Each word has up to two arguments, and one term has rows.
class RandomLattice {
public:
    RandomLattice(std::uint64_t seed, const Recipe& recipe);

    [[nodiscard]] const sentrack::Lattice& lattice() const { return lattice_; }

private:
    sentrack::Array scores(std::vector<std::size_t> shape, const std::vector<std::int64_t>& args = {});
    std::vector<std::int64_t> some_trackers();

    std::mt19937_64 random_;
    Recipe recipe_;
    std::deque<std::vector<double>> numbers_;
    sentrack::Lattice lattice_;
};
