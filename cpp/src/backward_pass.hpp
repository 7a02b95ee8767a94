// The backward pass over a dense grid. In each frame it combines its weights (beta) with those of the forward pass
// (alpha) to give posteriors and expected counts.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "arithmetic.hpp"
#include "forward_pass.hpp"
#include "transition_counter.hpp"

namespace sentrack {

// An output table, in the shape of a factor, to which the pass adds the posterior of each entry.
struct Tally {
    const Factor* factor;
    double* out;
};

template <class Arithmetic>
class BackwardPass {
public:
    using Real = typename Arithmetic::Real;

    static bool fits(const Context& context, const Part& part) {
        return ForwardPass<Arithmetic>::fits(context, part, grids_for(part));
    }

    BackwardPass(const Context& context, const Part& part, std::vector<Tally> tallies)
        : context_(context),
          kernels_(context.kernels.*Arithmetic::kKernels),
          forward_(context, part, grids_for(part)),
          grid_(context, part, Direction::backward),
          words_(context, forward_.grid(), grid_),
          tallies_(std::move(tallies)),
          beta_(grid_.size()),
          spare_(grid_.size()) {
        const Layout& layout = grid_.layout();
        std::vector<const Factor*> factors(tallies_.size());
        std::ranges::transform(tallies_, factors.begin(), &Tally::factor);
        stencils_ = stencils_of<Real>(context.model, layout, factors);
        const std::size_t entries = std::ranges::max_element(stencils_, {}, &Stencil::size)->size();
        for (std::size_t chunk = 0; chunk < chunks_of(layout.size, entries); ++chunk) {
            sums_.emplace_back(layout, stencils_);
        }
        peaks_.resize(sums_.size());
        ones_.resize(entries, Arithmetic::kOne);
        for (std::size_t first = 0, joint = 0; joint <= layout.joints.size(); ++joint) {
            if (joint == layout.joints.size() || layout.axes[layout.joints[joint].first]->is_word()) {
                std::ranges::copy(layout.stages(first, joint), std::back_inserter(trackers_));
                first = joint + 1;
            }
        }
    }

    // Adds to the tallies and fills `transitions`, which has a (K, K) table for each word's variable.
    // Returns the log of the sum over paths, or nothing if underflow may have lost some that matter.
    std::optional<double> run(const std::vector<double*>& transitions) {
        const double total = forward_.total();
        if (total == kForbidden) {
            return kIsScaled ? std::nullopt : std::optional(total);
        }
        const std::size_t frames = context_.model.frames();
        Real *beta = beta_.data(), *spare = spare_.data();
        grid_.fill_terminal(beta);
        Real peak = Arithmetic::kOne;
        // The most probability that underflow can have moved so far. Any posterior up to this is reported as exactly 0,
        // so that what cannot happen has none.
        double doubt = 0;  // NOLINT(misc-const-correctness): it stays 0 only in logs.
        for (std::size_t frame = frames; frame-- > 0;) {
            const Real* alpha = forward_.at(frame);
            for (const Stage& stage : trackers_) {
                grid_.advance(frame + 1, stage, beta, spare, alpha);
                std::swap(beta, spare);
            }
            words_.retreat(frame + 1, alpha, beta, spare);
            const auto [overlap, next_peak] = finish(frame, alpha, beta, Arithmetic::inverse(peak), spare);
            std::swap(beta, spare);
            if constexpr (kIsScaled) {
                doubt += most_lost(frame, peak) / overlap;
                if (!(doubt < Arithmetic::kTolerance && next_peak > Arithmetic::kFaintest)) {
                    return std::nullopt;
                }
            }
            if (frame + 1 < frames) {
                words_.count(frame + 1, overlap, doubt);
            }
            count_nodes(frame, overlap, doubt);
            peak = next_peak;
        }
        words_.report(transitions);
        return total;
    }

private:
    static constexpr bool kIsScaled = Arithmetic::kZero == 0;

    static std::size_t grids_for(const Part& part) {
        const auto words = static_cast<std::size_t>(std::ranges::count_if(part.axes, &Axis::is_word));
        const std::size_t waiting = Layout(part, false).axes.back()->is_word() ? 2 : 0;
        return 1 + std::max<std::size_t>(words, 1) + waiting;
    }

    // The most that underflow can take from a frame's sum of alpha times beta. In one step, each pass loses less than
    // kFaintest of a node's weight, on the scale of that step's input. That loss counts for as much as the largest
    // weight in the other pass.
    [[nodiscard]] double most_lost(std::size_t frame, double backward_peak) const {
        const double earlier = frame > 0 ? std::min<double>(forward_.peak(frame - 1), 1) : 1;
        const double reach = 1 + forward_.peak(frame) + backward_peak / earlier;
        return Arithmetic::kFaintest * static_cast<double>(grid_.size()) * reach;
    }

    struct Finished {
        Real overlap;  // the sum over the nodes of alpha times beta
        Real peak;
    };

    // Sums alpha times beta into the tallies' tables, and writes beta times `scale` and the frame's factors to `out`.
    Finished finish(std::size_t frame, const Real* alpha, const Real* beta, Real scale, Real* out) {
        FactorTables<Arithmetic>& factors = grid_.factors();
        factors.prepare(frame);
        const std::size_t rows = grid_.layout().rows(), chunks = sums_.size();
        const std::size_t work = 3 * factors.work_per_node() * grid_.size() / chunks;
        context_.team.run(chunks, work, [&](std::size_t chunk, std::size_t /*thread*/) {
            for (std::size_t index = 0; index < stencils_.size(); ++index) {
                std::fill_n(sums_[chunk].values(index), stencils_[index].size(), Arithmetic::kZero);
            }
            const std::size_t first = rows * chunk / chunks, last = rows * (chunk + 1) / chunks;
            const std::size_t node = first * grid_.layout().columns();
            // The floor covers anything lost to underflow, so that beta is never an underestimate.
            peaks_[chunk] = kernels_.combine({.factors = factors.rows(first, last),
                                              .in = beta + node,
                                              .scale = scale,
                                              .out = out + node,
                                              .partner = alpha + node,
                                              .sums = sums_[chunk].rows(first, last),
                                              .floor = Arithmetic::kFaintest});
        });
        for (std::size_t index = 0; index < stencils_.size(); ++index) {
            Real* sums = sums_[0].values(index);
            for (std::size_t chunk = 1; chunk < chunks; ++chunk) {
                std::transform(sums, sums + stencils_[index].size(), sums_[chunk].values(index), sums,
                               Arithmetic::plus);
            }
        }
        return {.overlap = kernels_.dot(sums_[0].values(0), ones_.data(), stencils_[0].size()),
                .peak = std::ranges::max(peaks_)};
    }

    // Adds a frame's posteriors to the tallies. One of no more than `least` counts as 0.
    void count_nodes(std::size_t frame, double overlap, double least) {
        for (std::size_t index = 0; index < stencils_.size(); ++index) {
            const Real* sums = sums_[0].values(index);
            const std::size_t size = tallies_[index].factor->frame_size;
            prefetch_after(frame, Direction::backward, tallies_[index].out, context_.model.frames(), size);
            double* out = tallies_[index].out + frame * size;
            stencils_[index].for_each(
                frame,
                [=](std::size_t entry, std::ptrdiff_t offset) {
                    if (const double share = Arithmetic::share(sums[entry], overlap); share > least) {
                        out[offset] += share;
                    }
                },
                [&](std::size_t entry, std::ptrdiff_t offset, std::size_t length) {
                    kernels_.add_shares(sums + entry, ones_.data(), length, overlap, least, 1, out + offset);
                });
        }
    }

    const Context& context_;
    const Kernels<Real>& kernels_;
    ForwardPass<Arithmetic> forward_;
    Grid<Arithmetic> grid_;
    TransitionCounter<Arithmetic> words_;
    std::vector<Tally> tallies_;
    Buffer<Real> beta_, spare_;
    std::vector<Stencil> stencils_;
    std::vector<RowTables<Real>> sums_;  // for each chunk
    std::vector<Stage> trackers_;
    std::vector<Real> peaks_, ones_;
};

}  // namespace sentrack
