// Stack decoding: beam search for the best phrases, and their order, that cover a set of slots. Scores are natural
// logs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "language_model.hpp"

namespace sentrack::translation {

// A translation option: a phrase that covers some slots. One with no words leaves its slots unmentioned.
struct Option {
    // Bit s is set if the phrase covers slot s.
    std::uint64_t slots;
    // The slots that the phrase mentions first and last, for the reordering model.
    int first, last;
    double score;
    std::span<const int> words;
    // Those of its words that the clause model sees.
    std::span<const int> joints;
};

// The features that score each word in its context, and so see across the boundary between two phrases.
struct Models {
    const LanguageModel& words;
    const LanguageModel& clauses;
    // For each n-gram of `words`, its share of the matches with the references that its last word is expected to earn.
    // The shares of an n-gram and its suffixes sum to at most 1. What is lacking is the word's expected miss.
    std::span<const float> matches;
};

struct Search {
    // A bit mask of the slots to translate. Each must be covered exactly once.
    std::uint64_t slots;
    // The reordering model: order[a][b] scores slot b right after slot a. The last index stands for the start of the
    // sentence as a row, and for its end as a column.
    std::vector<std::vector<double>> order;
    // The weights of the two n-gram models, and the price of a miss. Pruning assumes that none is negative.
    double fluency_weight, clause_weight, miss_weight;
    // The hypotheses kept for each number of slots covered.
    std::size_t beam;
    // The most translations to return.
    std::size_t wanted;
};

struct Translation {
    // Indices of the chosen options, in sentence order.
    std::vector<int> options;
    double score = 0;
};

// The n-best list, best first, with no two of the same words. It is empty if the options cannot cover the slots.
std::vector<Translation> decode(const Models& models, std::span<const Option> options, const Search& search);

}  // namespace sentrack::translation
