// What a dense lattice reads from a clip: formulas evaluated on every choice of boxes in each step.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "sentrack/program.hpp"

namespace sentrack {

// A (steps, count) table of one participant's candidate samples. Slot 0 stands for no box, and any other slot that
// holds kAbsent is unused. The default is that of a missing second participant.
struct Slots {
    const Index* samples = nullptr;
    std::size_t count = 1;

    [[nodiscard]] Index at(std::size_t step, std::size_t slot) const {
        return samples == nullptr ? kAbsent : samples[step * count + slot];
    }
};

// A program of up to two arguments, and the boxes that each may take.
struct Choices {
    Program program;
    Timeline timeline;
    std::size_t steps = 0;
    Slots first, second;

    [[nodiscard]] std::size_t pairs() const { return first.count * second.count; }
};

// A program's results for each pair of slots. They are computed on first use, by whichever thread asks.
class Table {
public:
    explicit Table(Choices choices) : choices_(std::move(choices)) {}

    [[nodiscard]] const Choices& choices() const { return choices_; }
    // (steps, results, first's slots, second's slots), with -inf for an unused slot.
    std::span<const float> values(const Options& options);

private:
    Choices choices_;
    std::mutex mutex_;
    std::vector<float> values_;
};

// The bin of a value is the number of cuts at or below it. An unknown value, which comes as -inf, has the bin -1.
std::int16_t bin_of(float value, std::span<const float> cuts);

// The discrete observations of a word's HMM: the bin of each feature, for each choice of boxes that are all present.
// They are computed on first use, by whichever thread asks.
class Observations {
public:
    struct Rows {
        // For each choice, step * pairs + first's slot * second's count + second's slot. These increase.
        std::vector<std::size_t> cells;
        // (choices, features). The features' bins are numbered in one sequence, and `bins()` stands for unknown.
        std::vector<std::uint32_t> bins;
    };

    // Result n of the program is the feature that cuts[n] divides.
    Observations(Choices choices, std::vector<std::vector<float>> cuts);

    [[nodiscard]] std::size_t features() const { return cuts_.size(); }
    [[nodiscard]] std::size_t bins() const { return bins_; }
    const Rows& rows(const Options& options);

private:
    Choices choices_;
    std::vector<std::vector<float>> cuts_;
    std::size_t bins_ = 0;
    std::mutex mutex_;
    Rows rows_;
};

}  // namespace sentrack
