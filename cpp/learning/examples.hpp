// One pass of training over many examples. Each example's lattice is assembled from tables that examples share, scored
// with the current models, solved, and reduced to counts of its words' bins, all on one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sentrack/options.hpp"
#include "tables.hpp"

namespace sentrack {

// The scores of an automaton of K states, as in `Word`.
struct AutomatonScores {
    std::vector<double> initial, transition, final;
};

// One word's conditions on one or two participants, for each state of an automaton. It becomes a `Term`.
struct Check {
    std::vector<std::int64_t> participants;
    std::int64_t automaton = 0;
    // For each of the automaton's states, a row of the term, or -1.
    std::vector<std::int64_t> rows;
    // For each row of the term, the result of the check's table that it copies.
    std::vector<std::size_t> results;
};

// The part of a lattice that depends on neither the clip nor the nouns.
struct Structure {
    std::vector<AutomatonScores> automata;
    std::vector<Check> checks;
};

struct Example {
    std::shared_ptr<const Structure> structure;
    // For each participant.
    std::vector<std::shared_ptr<Table>> detections, coherences;
    // For each check.
    std::vector<std::shared_ptr<Table>> tables;
    // For each check, its word's model if that is being learned, and otherwise -1. The model's states are the term's
    // first rows. Their scores replace those of the table, except where the table forbids the choice.
    std::vector<std::int64_t> models;
    // For each check, null unless it has a model.
    std::vector<std::shared_ptr<Observations>> observations;
};

// A state's score is the sum of its weights for the observed bins.
struct WordModel {
    std::size_t states = 0, bins = 0;
    std::span<const double> weights;  // (states, bins)
    // If there are biases, the score is log(sigmoid(sum + bias)) - step_cost instead.
    std::span<const double> biases;
    double step_cost = 0;
    // If these are given, they replace the scores of the word's automaton, whose states must be the model's.
    std::span<const double> initial, transition;
};

// Where to write the results for one model. Its uses are in the order of the examples, and then of their checks.
struct WordCounts {
    std::int64_t* examples = nullptr;  // (uses)
    double* steps = nullptr;           // (uses, states)
    double* bins = nullptr;            // (uses, states, bins)
    double* initial = nullptr;         // (uses, size of the model's `initial`)
    double* transitions = nullptr;     // (uses, size of the model's `transition`)
};

enum class Paths : std::uint8_t { all, best };

// The number of uses of each of `models` models.
std::vector<std::size_t> count_uses(std::span<const Example* const> examples, std::size_t models);

// Fills `counts` with the expected counts over all paths, or with the counts along the best path. Returns each
// example's log score. An example with no path scores -inf, and counts nothing.
std::vector<double> count_bins(std::span<const Example* const> examples, std::span<const WordModel> models, Paths paths,
                               std::span<const WordCounts> counts, const Options& options);

}  // namespace sentrack
