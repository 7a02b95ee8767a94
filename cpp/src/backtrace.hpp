// Recovers the best path from the forward scores. No back-pointers are stored: each predecessor is found again.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "grid.hpp"

namespace sentrack {

// The grid is searched a block at a time, where a block is one batch of the forward pass's last stage. The peak that
// the pass noted for each block rules most of them out, so they are never read back from memory.
template <class Arithmetic>
class Backtrace {
public:
    using Real = typename Arithmetic::Real;

    Backtrace(const Context& context, const Layout& layout, const Stage& stage)
        : context_(context),
          layout_(layout),
          stage_(stage),
          outer_(layout.joints[stage.first].first),
          edges_(layout.axes.size()),
          slots_(layout.axes.size()),
          trial_(layout.axes.size()) {
        for (std::size_t place = 0; place < layout.axes.size(); ++place) {
            best_.emplace_back(place < outer_ ? 0 : layout.strides[place]);
        }
    }

    [[nodiscard]] std::size_t slot(std::size_t place) const { return slots_[place]; }

    // Steps back to the current node's best predecessor, and returns its index. `before` is the previous frame's
    // scores, and `peaks` has the largest in each task of the stage.
    std::size_t retreat(std::size_t step, const Real* before, std::span<const Real> peaks) {
        for (std::size_t place = 0; place < edges_.size(); ++place) {
            list_edges(step, place);
        }
        list_blocks(peaks);
        std::iter_swap(blocks_.begin(), std::ranges::max_element(blocks_, {}, &Block::bound));
        Real best = Arithmetic::kZero;
        for (const Block& block : blocks_) {
            if (block.bound < best || block.bound == Arithmetic::kZero) {
                continue;
            }
            const Real score = search(block.start, before + block.start) + block.edges;
            if (score > best || (score == best && is_trial_lower())) {
                best = score;
                slots_ = trial_;
            }
        }
        return std::inner_product(slots_.begin(), slots_.end(), layout_.strides.begin(), std::size_t{0});
    }

private:
    // The edges along one axis into the current node, relative to the best of them.
    struct Edges {
        std::vector<std::uint32_t> sources;
        std::vector<Real> weights;
    };

    struct Block {
        std::size_t start;
        Real edges;  // along the outer axes
        Real bound;  // on the score of a predecessor in the block
    };

    // Of equal predecessors, the lowest slot of the last axis wins, then of the one before, and so on.
    [[nodiscard]] bool is_trial_lower() const {
        std::size_t place = slots_.size() - 1;
        while (place > 0 && trial_[place] == slots_[place]) {
            --place;
        }
        return trial_[place] < slots_[place];
    }

    void list_edges(std::size_t step, std::size_t place) {
        const Axis& axis = *layout_.axes[place];
        Edges& edges = edges_[place];
        axis.prefetch_after(step, Direction::backward);
        edges.sources.clear();
        logs_.clear();
        for (std::uint32_t from = 0; from < axis.size(); ++from) {
            if (const double score = axis.edge(step, from, slots_[place]); score > kForbidden) {
                edges.sources.push_back(from);
                logs_.push_back(score);
            }
        }
        edges.weights.resize(logs_.size());
        const double peak = context_.kernels.largest(logs_.data(), logs_.size());
        (context_.kernels.*Arithmetic::kKernels).convert(logs_.data(), logs_.size(), peak, edges.weights.data());
    }

    // Lists the blocks that have an edge to the current node along each outer axis.
    void list_blocks(std::span<const Real> peaks) {
        blocks_.assign(1, {.start = 0, .edges = Arithmetic::kOne, .bound = Arithmetic::kZero});
        for (std::size_t place = 0; place < outer_; ++place) {
            const Edges& edges = edges_[place];
            wider_.clear();
            for (const Block& block : blocks_) {
                for (std::size_t index = 0; index < edges.sources.size(); ++index) {
                    wider_.push_back({.start = block.start + edges.sources[index] * layout_.strides[place],
                                      .edges = block.edges + edges.weights[index],
                                      .bound = Arithmetic::kZero});
                }
            }
            blocks_.swap(wider_);
        }
        for (Block& block : blocks_) {
            block.bound = peaks[block.start / (stage_.group * stage_.height)] + block.edges;
        }
    }

    // Puts the slots of the best predecessor in a block into trial_, and returns its score with the inner axes' edges.
    // It maximises along one axis at a time, and then follows the maxima back.
    Real search(std::size_t start, const Real* block) {
        const auto scores = [&](std::size_t place) { return place == outer_ ? block : best_[place - 1].data(); };
        for (std::size_t place = outer_; place + 1 < edges_.size(); ++place) {
            reduce(place, scores(place));
        }
        Real found = Arithmetic::kZero;
        for (std::size_t node = 0, place = edges_.size(); place-- > outer_;) {
            const Edges& edges = edges_[place];
            Real best = Arithmetic::kZero;
            for (std::size_t index = 0; index < edges.sources.size(); ++index) {
                const Real score =
                    scores(place)[node + edges.sources[index] * layout_.strides[place]] + edges.weights[index];
                if (score > best) {
                    best = score;
                    trial_[place] = edges.sources[index];
                }
            }
            node += trial_[place] * layout_.strides[place];
            found = place + 1 == edges_.size() ? best : found;
        }
        for (std::size_t place = 0; place < outer_; ++place) {
            trial_[place] = start / layout_.strides[place] % layout_.axes[place]->size();
        }
        context_.team.spend(stage_.height);
        return found;
    }

    void reduce(std::size_t place, const Real* scores) {
        const Edges& edges = edges_[place];
        const std::size_t stride = layout_.strides[place];
        const std::uint32_t starts[] = {0, static_cast<std::uint32_t>(edges.sources.size())};
        (context_.kernels.*Arithmetic::kKernels)
            .multiply_sparse({.starts = starts,
                              .sources = edges.sources.data(),
                              .weights = edges.weights.data(),
                              .vectors = scores,
                              .out = best_[place].data(),
                              .stride = stride,
                              .out_stride = stride,
                              .rows = 1,
                              .columns = stride,
                              .batches = 1});
    }

    const Context& context_;
    const Layout& layout_;
    Stage stage_;
    std::size_t outer_;  // the number of axes outside a block
    std::vector<Edges> edges_;
    std::vector<Block> blocks_, wider_;
    std::vector<Buffer<Real>> best_;
    std::vector<std::size_t> slots_, trial_;
    std::vector<double> logs_;
};

}  // namespace sentrack
