// Beam search for the order and the wording of some slots. All scores are natural logs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "language_model.hpp"

namespace sentrack::translation {

// One way to say some slots. With no words it leaves them unsaid.
struct Option {
    // A bit for each.
    std::uint64_t slots;
    // The slots that it says first and last.
    int first, last;
    double score;
    std::span<const int> words;
};

struct Search {
    // Every slot that must be covered, once.
    std::uint64_t slots;
    // Square: order[a][b] scores saying slot b right after slot a. Its last index stands for the sentence's ends.
    std::vector<std::vector<double>> order;
    // Of the language model. It must not be negative.
    double fluency_weight;
    // The hypotheses kept for each number of slots covered.
    std::size_t beam;
    std::size_t wanted;
};

struct Translation {
    // Indices, in the order that they are said.
    std::vector<int> options;
    // The language model's score, unweighted.
    double fluency = 0;
    double score = 0;
};

// The best translations that differ in their words, best first. None if the options cannot cover the slots.
std::vector<Translation> decode(const LanguageModel& model, std::span<const Option> options, const Search& search);

}  // namespace sentrack::translation
