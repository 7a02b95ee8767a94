#include "examples.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "sentrack/forward_backward.hpp"
#include "sentrack/parallel.hpp"
#include "sentrack/viterbi.hpp"

namespace sentrack {
namespace {

constexpr double kForbidden = -std::numeric_limits<double>::infinity();

double log_sigmoid(double x) { return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x))); }

// A model with its weights as (bins + 1, states), so that one bin's are adjacent. The last row, of zeros, is for an
// unknown value.
struct Scorer : WordModel {
    std::vector<double> weights_of_bin;

    explicit Scorer(const WordModel& model) : WordModel(model), weights_of_bin((bins + 1) * states) {
        for (std::size_t state = 0; state < states; ++state) {
            for (std::size_t bin = 0; bin < bins; ++bin) {
                weights_of_bin[bin * states + state] = weights[state * bins + bin];
            }
        }
    }

    [[nodiscard]] double score(std::size_t state, std::span<const std::uint32_t> observed) const {
        double sum = 0;
        for (const std::uint32_t bin : observed) {
            sum += weights_of_bin[bin * states + state];
        }
        return biases.empty() ? sum : log_sigmoid(sum + biases[state]) - step_cost;
    }
};

// One check whose word is being learned, and the place of its results among the uses of its model.
struct Use {
    std::size_t check, model, place;
};

// One example's lattice under the current models.
class ExampleLattice {
public:
    ExampleLattice(const Example& example, std::span<const Scorer> scorers, const Options& options)
        : example_(example), scorers_(scorers), options_(options), steps_(example.detections[0]->choices().steps) {
        for (std::size_t participant = 0; participant < example.detections.size(); ++participant) {
            const std::size_t slots = example.detections[participant]->choices().first.count;
            lattice_.trackers.push_back(
                {.detection = widened(*example.detections[participant], {steps_, slots}),
                 .coherence = widened(*example.coherences[participant], {steps_ - 1, slots, slots})});
        }
        for (const auto& [initial, transition, final] : example.structure->automata) {
            const std::size_t states = initial.size();
            // A word's own output is 0: its checks are terms, in which states can share a row.
            lattice_.words.push_back(
                {.args = {},
                 .initial = {.data = initial.data(), .shape = {states}},
                 .transition = {.data = transition.data(), .shape = {states, states}},
                 .final = {.data = final.data(), .shape = {states}},
                 .output = {.data = arrays_.emplace_back(steps_ * states).data(), .shape = {steps_, states}}});
        }
        for (std::size_t check = 0; check < example.tables.size(); ++check) {
            add_term(check);
        }
    }

    [[nodiscard]] double count_all_paths(std::span<const Use> uses, std::span<const WordCounts> counts) const {
        const Posteriors posteriors = forward_backward(lattice_, options_);
        for (const Use& use : uses) {
            const Check& check = example_.structure->checks[use.check];
            const Scorer& scorer = scorers_[use.model];
            const WordCounts& out = counts[use.model];
            const std::vector<std::size_t>& cells = example_.observations[use.check]->rows(options_).cells;
            const std::size_t pairs = example_.tables[use.check]->choices().pairs();
            for_each_choice(use.check, [&](std::size_t choice, std::span<const std::uint32_t> observed) {
                const double* chances = &posteriors.terms[use.check][place_of(cells[choice], check, pairs)];
                for (std::size_t state = 0; state < scorer.states; ++state) {
                    add(observed, chances[state * pairs], scorer, use.place * scorer.states + state, out);
                }
            });
            std::copy_n(posteriors.states[check.automaton].begin(), scorer.initial.size(),
                        out.initial + use.place * scorer.initial.size());
            std::copy_n(posteriors.transitions[check.automaton].begin(), scorer.transition.size(),
                        out.transitions + use.place * scorer.transition.size());
        }
        return posteriors.log_score;
    }

    [[nodiscard]] double count_best_path(std::span<const Use> uses, std::span<const WordCounts> counts) const {
        const Path path = viterbi(lattice_, options_);
        for (const Use& use : path.score > kForbidden ? uses : std::span<const Use>()) {
            const Check& check = example_.structure->checks[use.check];
            const Scorer& scorer = scorers_[use.model];
            const std::vector<std::size_t>& cells = example_.observations[use.check]->rows(options_).cells;
            std::vector<std::size_t> chosen(steps_);
            for (std::size_t step = 0; step < steps_; ++step) {
                chosen[step] = step;
                for (const std::int64_t participant : check.participants) {
                    chosen[step] = chosen[step] * lattice_.trackers[participant].detection.shape[1] +
                                   static_cast<std::size_t>(path.detections[participant * steps_ + step]);
                }
            }
            std::size_t step = 0;
            for_each_choice(use.check, [&](std::size_t choice, std::span<const std::uint32_t> observed) {
                while (step + 1 < steps_ && chosen[step] < cells[choice]) {
                    ++step;
                }
                const std::int64_t row = check.rows[path.states[check.automaton * steps_ + step]];
                if (chosen[step] == cells[choice] && row >= 0 && std::cmp_less(row, scorer.states)) {
                    add(observed, 1, scorer, use.place * scorer.states + static_cast<std::size_t>(row),
                        counts[use.model]);
                }
            });
        }
        return path.score;
    }

private:
    // The index in a check's term of the first row's score for a cell.
    static std::size_t place_of(std::size_t cell, const Check& check, std::size_t pairs) {
        return cell / pairs * check.results.size() * pairs + cell % pairs;
    }

    static void add(std::span<const std::uint32_t> observed, double chance, const Scorer& scorer, std::size_t row,
                    const WordCounts& out) {
        if (chance > 0) {
            out.steps[row] += chance;
            for (const std::uint32_t bin : observed) {
                if (bin < scorer.bins) {
                    out.bins[row * scorer.bins + bin] += chance;
                }
            }
        }
    }

    template <class Visit>
    void for_each_choice(std::size_t check, const Visit& visit) const {
        const Observations::Rows& rows = example_.observations[check]->rows(options_);
        const std::size_t features = example_.observations[check]->features();
        for (std::size_t choice = 0; choice < rows.cells.size(); ++choice) {
            visit(choice, std::span(rows.bins).subspan(choice * features, features));
        }
    }

    Array widened(Table& table, std::vector<std::size_t> shape) {
        const std::span<const float> values = table.values(options_);
        return {.data = arrays_.emplace_back(values.begin(), values.end()).data(), .shape = std::move(shape)};
    }

    void add_term(std::size_t number) {
        const Check& check = example_.structure->checks[number];
        Table& table = *example_.tables[number];
        const std::size_t pairs = table.choices().pairs(), results = table.choices().program.results.size();
        const std::span<const float> values = table.values(options_);
        std::vector<double>& scores = arrays_.emplace_back(steps_ * check.results.size() * pairs);
        double* next = scores.data();
        for (std::size_t step = 0; step < steps_; ++step) {
            for (const std::size_t result : check.results) {
                next = std::copy_n(&values[(step * results + result) * pairs], pairs, next);
            }
        }
        std::vector<std::size_t> shape{steps_, check.results.size()};
        for (const std::int64_t participant : check.participants) {
            shape.push_back(lattice_.trackers[participant].detection.shape[1]);
        }
        lattice_.terms.push_back({.args = check.participants,
                                  .words = {check.automaton},
                                  .output = {.data = scores.data(), .shape = std::move(shape)},
                                  .rows = {check.rows}});
        if (example_.models[number] >= 0) {
            apply_model(number, scores);
        }
    }

    void apply_model(std::size_t number, std::vector<double>& scores) {
        const Check& check = example_.structure->checks[number];
        const Scorer& scorer = scorers_[example_.models[number]];
        const std::vector<std::size_t>& cells = example_.observations[number]->rows(options_).cells;
        const std::size_t pairs = example_.tables[number]->choices().pairs();
        for_each_choice(number, [&](std::size_t choice, std::span<const std::uint32_t> observed) {
            double* out = &scores[place_of(cells[choice], check, pairs)];
            for (std::size_t state = 0; state < scorer.states; ++state) {
                if (out[state * pairs] > kForbidden) {
                    out[state * pairs] = scorer.score(state, observed);
                }
            }
        });
        if (!scorer.initial.empty()) {
            lattice_.words[check.automaton].initial.data = scorer.initial.data();
            lattice_.words[check.automaton].transition.data = scorer.transition.data();
        }
    }

    const Example& example_;
    std::span<const Scorer> scorers_;
    const Options& options_;
    std::size_t steps_;
    // The arrays that `lattice_` views.
    std::vector<std::vector<double>> arrays_;
    Lattice lattice_;
};

// Lists each example's uses. Throws std::invalid_argument if a model does not have the shape that a use needs.
std::vector<std::vector<Use>> uses_of(std::span<const Example* const> examples, std::span<const WordModel> models) {
    std::vector<std::vector<Use>> uses(examples.size());
    std::vector<std::size_t> places(models.size());
    for (std::size_t number = 0; number < examples.size(); ++number) {
        const auto& [automata, checks] = *examples[number]->structure;
        for (std::size_t check = 0; check < checks.size(); ++check) {
            if (examples[number]->models[check] < 0) {
                continue;
            }
            const auto word = static_cast<std::size_t>(examples[number]->models[check]);
            const WordModel& model = models[word];
            const AutomatonScores& automaton = automata[checks[check].automaton];
            const bool fits_automaton =
                model.initial.empty() || (model.initial.size() == automaton.initial.size() &&
                                          model.transition.size() == automaton.transition.size());
            if (!fits_automaton || model.states > checks[check].results.size() ||
                model.bins != examples[number]->observations[check]->bins()) {
                throw std::invalid_argument("a word's model does not have the states and bins of its lattices");
            }
            uses[number].push_back({.check = check, .model = word, .place = places[word]++});
        }
    }
    return uses;
}

void clear(const WordCounts& out, const WordModel& model, std::size_t place) {
    const auto zero = [place](double* table, std::size_t size) { std::fill_n(table + place * size, size, 0); };
    zero(out.steps, model.states);
    zero(out.bins, model.states * model.bins);
    zero(out.initial, model.initial.size());
    zero(out.transitions, model.transition.size());
}

}  // namespace

std::vector<std::size_t> count_uses(std::span<const Example* const> examples, std::size_t models) {
    std::vector<std::size_t> uses(models);
    for (const Example* example : examples) {
        for (const std::int64_t model : example->models) {
            if (model >= 0) {
                ++uses.at(model);
            }
        }
    }
    return uses;
}

std::vector<double> count_bins(std::span<const Example* const> examples, std::span<const WordModel> models, Paths paths,
                               std::span<const WordCounts> counts, const Options& options) {
    const std::vector<Scorer> scorers(models.begin(), models.end());
    const std::vector<std::vector<Use>> uses = uses_of(examples, models);
    std::vector<double> scores(examples.size());

    // With only a few examples, the threads share each lattice instead.
    const bool is_across = std::cmp_greater(2 * examples.size(), options.threads);
    std::atomic<bool> is_stopped = false;
    Options outer = options;
    outer.threads = is_across ? options.threads : 1;
    outer.interrupted = [&] { return is_stopped = is_stopped || (options.interrupted && options.interrupted()); };
    for_each(examples.size(), outer, [&](std::size_t number, std::size_t thread) {
        Options inner = outer;
        inner.threads = is_across ? 1 : options.threads;
        if (thread > 0) {
            inner.interrupted = [&] { return is_stopped.load(); };
        }
        for (const Use& use : uses[number]) {
            counts[use.model].examples[use.place] = static_cast<std::int64_t>(number);
            clear(counts[use.model], models[use.model], use.place);
        }
        const ExampleLattice lattice(*examples[number], scorers, inner);
        scores[number] = paths == Paths::all ? lattice.count_all_paths(uses[number], counts)
                                             : lattice.count_best_path(uses[number], counts);
    });
    return scores;
}

}  // namespace sentrack
