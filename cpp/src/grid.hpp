// The factored step: a frame's edges are applied one axis at a time, for N * (sum of sizes) work, not N * N.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "factor_tables.hpp"
#include "kernels.hpp"
#include "layout.hpp"
#include "matrix.hpp"
#include "memory.hpp"
#include "model.hpp"
#include "team.hpp"

namespace sentrack {

// The model and the resources that every algorithm on a part of the model needs.
struct Context {
    const Model& model;
    const InstructionSet& kernels;
    Team& team;
    std::size_t memory_limit;
};

// Operations on dense arrays that hold a number for each node of a part. Work is cut into tasks in a way that
// does not depend on the number of threads, so neither does any result.
template <class Arithmetic>
class Grid {
public:
    using Real = typename Arithmetic::Real;

    // `shares` scales the edges of each of the part's axes, and is all 1 if empty. If it is given, no axes are joined.
    Grid(const Context& context, const Part& part, Direction direction, const std::vector<double>& shares = {})
        : context_(context),
          direction_(direction),
          layout_(part, shares.empty()),
          factors_(context.kernels, context.model, layout_, part, direction),
          tile_size_(std::max(Stage::kTileNodes, layout_.columns())) {
        for (std::size_t joint = 0; joint < layout_.joints.size(); ++joint) {
            const double share =
                shares.empty() ? 1 : shares[std::ranges::find(part.axes, layout_.axes[joint]) - part.axes.begin()];
            matrices_.emplace_back(context.kernels, layout_, layout_.joints[joint], direction, share);
            lone_stages_.push_back(layout_.stages(joint, joint + 1)[0]);
        }
        for (std::size_t thread = 0; thread < context.team.threads(); ++thread) {
            tiles_.emplace_back(2 * tile_size_);
        }
    }

    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] std::size_t size() const { return layout_.size; }
    [[nodiscard]] const Matrix<Arithmetic>& matrix(std::size_t joint) const { return matrices_[joint]; }
    [[nodiscard]] FactorTables<Arithmetic>& factors() { return factors_; }
    // The stage of one joint alone.
    [[nodiscard]] const Stage& lone_stage(std::size_t joint) const { return lone_stages_[joint]; }

    // Before the first step and after the last, all weight is on node 0.
    void fill_terminal(Real* out) const {
        std::fill_n(out, size(), Arithmetic::kZero);
        out[0] = Arithmetic::kOne;
    }

    // Applies a step's edges along one joint. Returns the shift: the log that centring subtracted from the edges.
    double advance(std::size_t step, std::size_t joint, const Real* in, Real* out) {
        return advance(step, lone_stages_[joint], in, out);
    }

    // Applies a step's edges along all the joints of a stage, and returns the log that centring subtracted from them.
    // `wanted` is a grid that will be needed next, if any. It is fetched into the cache on the way.
    double advance(std::size_t step, const Stage& stage, const Real* in, Real* out, const Real* wanted = nullptr) {
        const auto [shift, work] = prepare(step, stage);
        context_.team.run(
            stage.tasks, work,
            [&](std::size_t task, std::size_t thread) {
                const Stage::Piece piece = stage.piece(task);
                const Strided<const Real> source = apply_all_but_last(stage, piece, thread, in, wanted);
                const std::size_t joint = stage.last - 1,
                                  batches = piece.batches * (stage.height / layout_.joints[joint].size);
                matrices_[joint].apply(batches, piece.columns, source, {out + piece.start, stage.stride});
            },
            [&] { look_ahead(step, stage); });
        return shift;
    }

    // Multiplies a grid by a frame's factors, in an arithmetic that does not centre them.
    void weigh_by_factors(std::size_t frame, const Real* in, Real* out) {
        factors_.prepare(frame);
        (context_.kernels.*Arithmetic::kKernels)
            .combine({.factors = factors_.rows(0, layout_.rows()), .in = in, .scale = Arithmetic::kOne, .out = out});
    }

    // Advances along the last stage, and multiplies by `scale` and the frame's factors on the way. Writes the largest
    // result of each task to `peaks`, and returns the log that centring subtracted from the edges and the factors.
    double finish(std::size_t frame, const Stage& stage, const Real* in, Real scale, Real* out, std::span<Real> peaks) {
        const auto [shift, work] = prepare(frame, stage);
        const double factor_shift = factors_.prepare(frame);
        const std::size_t batch_rows = stage.height / layout_.columns();
        context_.team.run(stage.tasks, work + stage.group * stage.height * factors_.work_per_node(),
                          [&](std::size_t task, std::size_t thread) {
                              const Stage::Piece piece = stage.piece(task);
                              const std::size_t first = task * stage.group * batch_rows;
                              peaks[task] = matrices_.back().apply_with_factors(
                                  factors_.rows(first, first + piece.batches * batch_rows),
                                  apply_all_but_last(stage, piece, thread, in, out).data, scale,
                                  scratch(thread, stage.last - stage.first - 1), out + piece.start);
                          });
        return shift + factor_shift;
    }

    // Prepares a stage's matrices for a step. Returns their total shift, and the estimated work of one task.
    std::pair<double, std::size_t> prepare(std::size_t step, const Stage& stage) {
        double shift = 0;
        std::size_t work = 0;
        for (std::size_t joint = stage.first; joint < stage.last; ++joint) {
            shift += matrices_[joint].prepare(step);
            work += matrices_[joint].work_per_node();
        }
        return {shift, work * stage.group * stage.height * stage.width};
    }

private:
    // Prepares what the rest of a step will need, while other threads work on an earlier stage.
    void look_ahead(std::size_t step, const Stage& stage) {
        if (context_.team.threads() == 1 || step == 0 || step >= context_.model.frames()) {
            return;
        }
        for (std::size_t joint = stage.last; joint < matrices_.size(); ++joint) {
            matrices_[joint].prepare(step);
        }
        factors_.prepare(direction_ == Direction::forward ? step : step - 1);
    }

    // Applies the prepared matrices of a stage to one piece of a grid, and returns the input for the stage's last
    // joint.
    Strided<const Real> apply_all_but_last(const Stage& stage, const Stage::Piece& piece, std::size_t thread,
                                           const Real* grid, const Real* wanted) const {
        const Real* in = grid + piece.start;
        const std::size_t columns = piece.columns;
        std::size_t outer = piece.batches, inner = stage.height, stride = stage.stride;
        for (std::size_t joint = stage.first; joint + 1 < stage.last; ++joint) {
            const Matrix<Arithmetic>& matrix = matrices_[joint];
            Real* tile = scratch(thread, joint - stage.first);
            inner /= layout_.joints[joint].size;
            if (columns == stride) {
                const bool fetches = wanted != nullptr && joint + 2 == stage.last && columns == stage.stride;
                matrix.apply(outer, inner * columns, {in, inner * columns}, {tile, inner * columns},
                             fetches ? wanted + piece.start : nullptr);
            } else {
                for (std::size_t row = 0; row < inner; ++row) {
                    matrix.apply(1, columns, {in + row * stride, inner * stride},
                                 {tile + row * columns, inner * columns});
                }
            }
            outer *= layout_.joints[joint].size;
            in = tile;
            stride = columns;
        }
        return {in, stride};
    }

    // A stage's intermediate results go in a thread's two tiles by turns. Their rows are contiguous.
    [[nodiscard]] Real* scratch(std::size_t thread, std::size_t turn) const {
        return tiles_[thread].data() + turn % 2 * tile_size_;
    }

    const Context& context_;
    Direction direction_;
    Layout layout_;
    FactorTables<Arithmetic> factors_;
    std::size_t tile_size_;
    std::vector<Matrix<Arithmetic>> matrices_;
    std::vector<Stage> lone_stages_;
    std::vector<Buffer<Real>> tiles_;
};

}  // namespace sentrack
