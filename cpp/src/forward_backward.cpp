#include "sentrack/forward_backward.hpp"

#include <algorithm>
#include <numeric>

#include "backward_pass.hpp"
#include "decoders.hpp"
#include "denormals.hpp"
#include "kernel_choice.hpp"

namespace sentrack {
namespace {

Posteriors no_counts(const Lattice& lattice, double log_score) {
    Posteriors result;
    result.log_score = log_score;
    for (const Tracker& tracker : lattice.trackers) {
        result.detections.push_back(zeros(tracker.detection.size()));
    }
    for (const Word& word : lattice.words) {
        result.states.push_back(zeros(lattice.frames() * word.initial.size()));
        result.transitions.push_back(zeros(word.transition.size()));
        result.outputs.push_back(zeros(word.output.size()));
    }
    for (const Term& term : lattice.terms) {
        result.terms.push_back(zeros(term.output.size()));
    }
    return result;
}

// Marginalises a table of probabilities, in the shape of a factor, onto one of its variables, adding to `out`.
void project(const Factor& factor, const double* table, const Factor::Index& onto, std::vector<double>& out) {
    std::vector<std::ptrdiff_t> others{0};
    for (const Factor::Index& index : factor.indices) {
        if (&index != &onto) {
            std::vector<std::ptrdiff_t> wider;
            for (const std::ptrdiff_t offset : index.offsets) {
                std::ranges::transform(others, std::back_inserter(wider),
                                       [&](std::ptrdiff_t other) { return other + offset; });
            }
            others = std::move(wider);
        }
    }
    const std::size_t values = onto.offsets.size();
    for (std::size_t frame = 0; frame * values < out.size(); ++frame, table += factor.frame_size) {
        double* sums = &out[frame * values];
        for (std::size_t value = 0; value < values; ++value) {
            const double* entries = table + onto.offsets[value];
            sums[value] += std::transform_reduce(others.begin(), others.end(), 0.0, std::plus{},
                                                 [entries](std::ptrdiff_t other) { return entries[other]; });
        }
    }
}

// Runs forward-backward on each part of a model, and assembles the posteriors of the whole lattice.
class Counter {
public:
    Counter(const Context& context, const Lattice& lattice, const Options& options)
        : context_(context),
          lattice_(lattice),
          options_(options),
          result_(no_counts(lattice, context.model.constant())) {}

    Posteriors run() && {
        for (const Part& part : context_.model.parts()) {
            if (result_.log_score > kForbidden) {
                result_.log_score += sum_over(part);
            }
        }
        if (result_.log_score == kForbidden) {
            return no_counts(lattice_, kForbidden);
        }
        count_fixed();
        for (const Factor& factor : context_.model.factors()) {
            if (context_.model.scope(factor).size() <= 1) {
                count_simple(factor);
            }
        }
        return std::move(result_);
    }

private:
    // The (T, boxes or states) probabilities of a variable.
    std::vector<double>& marginal(std::size_t variable) {
        const std::size_t trackers = lattice_.trackers.size();
        return variable < trackers ? result_.detections[variable] : result_.states[variable - trackers];
    }

    double* counts(const Factor& factor) {
        const std::size_t words = lattice_.words.size();
        return (factor.source < words ? result_.outputs[factor.source] : result_.terms[factor.source - words]).data();
    }

    // Fills in a part's posteriors, and returns its log sum over paths. Marginalising the full grid is costly, so it is
    // done only for factors with several axes, and for axes that no such word output covers. The covered axes are
    // marginalised from those much smaller output tables.
    double sum_over(const Part& part) {
        const Model& model = context_.model;
        std::vector<Tally> tallies;
        std::vector<std::pair<Tally, const Factor::Index*>> projections;
        std::vector<bool> is_covered(model.axes().size());
        for (const Factor* factor : part.factors) {
            if (model.scope(*factor).size() < 2) {
                continue;
            }
            tallies.push_back({.factor = factor, .out = counts(*factor)});
            if (factor->source >= lattice_.words.size()) {
                continue;
            }
            for (const Factor::Index& index : factor->indices) {
                if (model.axes()[index.variable].size() > 1 && !is_covered[index.variable]) {
                    is_covered[index.variable] = true;
                    projections.emplace_back(tallies.back(), &index);
                }
            }
        }
        std::vector<Factor> lone;
        lone.reserve(part.axes.size());
        for (const Axis* axis : part.axes) {
            if (!is_covered[axis->variable()]) {
                std::vector<double>& out = marginal(axis->variable());
                std::vector<std::ptrdiff_t> offsets(out.size() / model.frames());
                std::iota(offsets.begin(), offsets.end(), 0);
                lone.push_back({.data = nullptr,
                                .frame_size = offsets.size(),
                                .indices = {{.variable = axis->variable(), .offsets = offsets}},
                                .source = 0});
                tallies.push_back({.factor = &lone.back(), .out = out.data()});
            }
        }
        const double total = fill(part, tallies);
        for (const auto& [tally, index] : projections) {
            project(*tally.factor, tally.out, *index, marginal(index->variable));
        }
        return total;
    }

    // Tries the fastest arithmetic first, and a wider one each time that sums may have underflowed.
    double fill(const Part& part, const std::vector<Tally>& tallies) {
        // On a smaller grid, single precision would save little.
        constexpr double kFewestNodesForSingle = 8192;
        if (!BackwardPass<SumDouble>::fits(context_, part)) {
            context_.model.refuse(part, context_.memory_limit);
        }
        if (options_.precision == Precision::automatic && part.nodes() >= kFewestNodesForSingle) {
            if (const auto total = attempt<SumSingle>(part, tallies)) {
                return *total;
            }
        }
        if (const auto total = attempt<SumDouble>(part, tallies)) {
            return *total;
        }
        // Logs are slow, so they are used only if Viterbi shows that a path exists.
        Options exact = options_;
        exact.beam = 0;
        return decode(context_, part, exact).slots.empty() ? kForbidden
                                                           : attempt<LogSum>(part, tallies).value_or(kForbidden);
    }

    // Runs both passes, and leaves the tallies at 0 if they fail.
    template <class Arithmetic>
    std::optional<double> attempt(const Part& part, const std::vector<Tally>& tallies) {
        std::vector<double*> transitions(lattice_.trackers.size());
        for (std::vector<double>& table : result_.transitions) {
            transitions.push_back(table.data());
        }
        [[maybe_unused]] const FlushedDenormals flushed;
        const std::optional<double> total = context_.team.standing_by(part.nodes(), context_.model.frames(), [&] {
            return BackwardPass<Arithmetic>(context_, part, tallies).run(transitions);
        });
        for (std::size_t index = 0; !total && index < tallies.size(); ++index) {
            std::fill_n(tallies[index].out, context_.model.frames() * tallies[index].factor->frame_size, 0);
        }
        return total;
    }

    // Fills in the posteriors of axes with a single slot, which has probability 1.
    void count_fixed() {
        const std::size_t frames = context_.model.frames();
        for (const Axis& axis : context_.model.axes()) {
            std::vector<double>& out = marginal(axis.variable());
            for (std::size_t frame = 0; axis.size() == 1 && frame < frames; ++frame) {
                out[frame * (out.size() / frames) + axis.member(frame, 0)] = 1;
            }
            if (axis.size() == 1 && axis.is_word()) {
                result_.transitions[axis.variable() - lattice_.trackers.size()][0] = static_cast<double>(frames - 1);
            }
        }
    }

    // Fills in a factor that has at most one axis with several slots, by copying that axis's marginal.
    void count_simple(const Factor& factor) {
        const Model& model = context_.model;
        const std::vector<const Axis*> scope = model.scope(factor);
        for (std::size_t frame = 0; frame < model.frames(); ++frame) {
            double* out = counts(factor) + frame * factor.frame_size;
            const auto add = [out, fixed = model.fixed_offset(factor, frame)](std::ptrdiff_t offset, double chance) {
                if (fixed + offset >= 0) {
                    out[fixed + offset] += chance;
                }
            };
            if (scope.empty()) {
                add(0, 1);
                continue;
            }
            const auto& offsets =
                std::ranges::find(factor.indices, scope[0]->variable(), &Factor::Index::variable)->offsets;
            for (std::size_t value = 0; value < offsets.size(); ++value) {
                add(offsets[value], marginal(scope[0]->variable())[frame * offsets.size() + value]);
            }
        }
    }

    const Context& context_;
    const Lattice& lattice_;
    const Options& options_;
    Posteriors result_;
};

}  // namespace

Posteriors forward_backward(const Lattice& lattice, const Options& options) {
    const InstructionSet& kernels = choose_kernels(options.kernel);
    validate(lattice);
    if (has_empty_axis(lattice)) {
        return no_counts(lattice, kForbidden);
    }
    const Model model(lattice);
    Team team(options);
    const Context context{.model = model, .kernels = kernels, .team = team, .memory_limit = options.memory_limit};
    return Counter(context, lattice, options).run();
}

std::vector<Posteriors> forward_backward(std::span<const Lattice> lattices, const Options& options) {
    std::vector<Posteriors> results(lattices.size());
    run_batch(lattices.size(), options,
              [&](std::size_t index, const Options& own) { results[index] = forward_backward(lattices[index], own); });
    return results;
}

}  // namespace sentrack
