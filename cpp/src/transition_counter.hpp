// Moves the backward weights along the words' axes, and counts the words' transitions on the way.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "grid.hpp"

namespace sentrack {

template <class Arithmetic>
class TransitionCounter {
public:
    using Real = typename Arithmetic::Real;

    // The two grids are the forward pass's and the backward pass's.
    TransitionCounter(const Context& context, Grid<Arithmetic>& forward, Grid<Arithmetic>& backward)
        : context_(context),
          kernels_(context.kernels.*Arithmetic::kKernels),
          forward_(forward),
          backward_(backward),
          most_waiting_(backward.layout().axes.back()->is_word() ? divided_up(kRowsAtOnce, backward.layout().rows())
                                                                 : 0),
          befores_(most_waiting_ * backward.size()),
          afters_(most_waiting_ * backward.size()) {
        const Layout& layout = backward.layout();
        for (std::size_t index = 0; index < layout.joints.size(); ++index) {
            const Joint& joint = layout.joints[index];
            if (layout.axes[joint.first]->is_word()) {
                const std::size_t edges = joint.size * joint.size;
                const std::size_t chunks = std::min(chunks_of(layout.size, edges), backward.lone_stage(index).tasks);
                words_.push_back({.joint = index,
                                  .chunks = chunks,
                                  .before = Buffer<Real>(words_.empty() ? 0 : layout.size),
                                  .flows = Buffer<Real>(chunks * edges),
                                  .taken = std::vector<double>(edges)});
            }
        }
    }

    // Takes `beta` through the words' edges of a step, using `spare` and swapping the two. The trackers' edges must
    // have been applied to it, so that the forward weights just before each word's transition follow cheaply from
    // `alpha`.
    void retreat(std::size_t step, const Real* alpha, Real*& beta, Real*& spare) {
        const std::size_t size = backward_.size();
        const bool is_counted = step < context_.model.frames();
        const auto before = [&](std::size_t word) { return word == 0 ? alpha : words_[word].before.data(); };
        for (std::size_t word = 1; is_counted && word < words_.size(); ++word) {
            forward_.advance(step, words_[word - 1].joint, before(word - 1), words_[word].before.data());
        }
        for (std::size_t word = words_.size(); word-- > 0;) {
            if (!is_counted) {
                backward_.advance(step, words_[word].joint, beta, spare);
            } else if (is_last_axis(words_[word])) {
                backward_.advance(step, words_[word].joint, beta, spare);
                std::copy_n(before(word), size, &befores_.data()[waiting_ * size]);
                std::copy_n(beta, size, &afters_.data()[waiting_ * size]);
            } else {
                advance_with_flows(step, words_[word], before(word), beta, spare);
            }
            std::swap(beta, spare);
        }
    }

    // Adds the posteriors of the transitions in the step just taken to the counts. `overlap` is the sum of alpha times
    // beta after it. A posterior of no more than `least` counts as 0.
    void count(std::size_t step, Real overlap, double least) {
        for (Counted& word : words_) {
            if (!is_last_axis(word)) {
                add_posteriors(word, 1, least);
                continue;
            }
            Real* before = befores_.data() + waiting_ * backward_.size();
            std::transform(
                before, before + backward_.size(), before,
                [scale = Arithmetic::inverse(overlap)](Real weight) { return Arithmetic::times(weight, scale); });
            if (++waiting_ == most_waiting_ || step == 1) {
                find_waiting_flows(word);
                add_posteriors(word, std::exchange(waiting_, 0), least);
            }
        }
    }

    // Adds the counts to `transitions`, which has a (K, K) table for each word's variable.
    void report(const std::vector<double*>& transitions) const {
        const Layout& layout = backward_.layout();
        for (const Counted& word : words_) {
            const Joint& joint = layout.joints[word.joint];
            for (std::size_t place = joint.first; place < joint.last; ++place) {
                const std::size_t states = layout.axes[place]->size(), stride = layout.strides[place] / joint.stride;
                for (std::size_t edge = 0; edge < word.taken.size(); ++edge) {
                    const std::size_t from = edge % joint.size / stride % states,
                                      to = edge / joint.size / stride % states;
                    transitions[layout.axes[place]->variable()][from * states + to] += word.taken[edge];
                }
            }
        }
    }

private:
    // The flows of a word on the last axis are a matrix product over the grid's rows. In a small grid, as of a plain
    // hidden Markov model, steps wait until they have this many rows between them.
    static constexpr std::size_t kRowsAtOnce = 48;

    // A joint of words. A transition's flow is the weight of the paths that take it in a step, without its own weight.
    // Tables are indexed [to, from].
    struct Counted {
        std::size_t joint, chunks;
        Buffer<Real> before;
        Buffer<Real> flows;  // a table for each chunk
        std::vector<double> taken;
    };

    [[nodiscard]] bool is_last_axis(const Counted& word) const {
        return word.joint + 1 == backward_.layout().joints.size();
    }

    void advance_with_flows(std::size_t step, Counted& word, const Real* before, const Real* after, Real* out) {
        const Stage& stage = backward_.lone_stage(word.joint);
        const std::size_t work = 2 * backward_.prepare(step, stage).second * stage.tasks / word.chunks;
        context_.team.run(word.chunks, work, [&](std::size_t chunk, std::size_t /*thread*/) {
            Real* flows = word.flows.data() + chunk * word.taken.size();
            std::fill_n(flows, word.taken.size(), Arithmetic::kZero);
            for (std::size_t task = stage.tasks * chunk / word.chunks; task < stage.tasks * (chunk + 1) / word.chunks;
                 ++task) {
                const auto [start, batches, columns] = stage.piece(task);
                backward_.matrix(word.joint)
                    .apply_with_flows(batches, columns, {after + start, stage.stride}, {out + start, stage.stride},
                                      before + start, flows);
            }
        });
    }

    void find_waiting_flows(Counted& word) {
        const std::size_t states = backward_.layout().columns(), rows = waiting_ * backward_.layout().rows();
        context_.team.run(word.chunks, rows * word.taken.size() / word.chunks,
                          [&](std::size_t chunk, std::size_t /*thread*/) {
                              const std::size_t first = rows * chunk / word.chunks;
                              kernels_.multiply({.scalars = afters_.data() + first * states,
                                                 .are_scalars_by_row = false,
                                                 .vectors = befores_.data() + first * states,
                                                 .out = word.flows.data() + chunk * word.taken.size(),
                                                 .stride = states,
                                                 .out_stride = states,
                                                 .rows = states,
                                                 .depth = rows * (chunk + 1) / word.chunks - first,
                                                 .columns = states,
                                                 .batches = 1});
                          });
    }

    // Turns the flows of some steps, which weigh the same, into expected counts.
    void add_posteriors(Counted& word, std::size_t steps, double least) {
        const std::size_t edges = word.taken.size();
        Real* flows = word.flows.data();
        for (std::size_t chunk = 1; chunk < word.chunks; ++chunk) {
            std::transform(flows, flows + edges, flows + chunk * edges, flows, Arithmetic::plus);
        }
        const Real* weights = backward_.matrix(word.joint).weights();
        kernels_.add_shares(flows, weights, edges, kernels_.dot(flows, weights, edges), least,
                            static_cast<double>(steps), word.taken.data());
    }

    const Context& context_;
    const Kernels<Real>& kernels_;
    Grid<Arithmetic>& forward_;
    Grid<Arithmetic>& backward_;
    std::vector<Counted> words_;
    std::size_t most_waiting_, waiting_ = 0;  // steps
    Buffer<Real> befores_, afters_;           // the weights on each side of the waiting steps' transitions
};

}  // namespace sentrack
