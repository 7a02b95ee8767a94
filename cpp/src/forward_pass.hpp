// The forward pass over a dense grid, which Viterbi and forward-backward share.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "grid.hpp"
#include "tape.hpp"

namespace sentrack {

template <class Arithmetic>
class ForwardPass {
public:
    using Real = typename Arithmetic::Real;

    // Whether the pass and `further_grids` extra grids fit in the memory limit.
    static bool fits(const Context& context, const Part& part, std::size_t further_grids = 0) {
        return least_bytes(context, part, further_grids) <= static_cast<double>(context.memory_limit);
    }

    ForwardPass(const Context& context, const Part& part, std::size_t further_grids = 0)
        : frames_(context.model.frames()),
          grid_(context, part, Direction::forward),
          stages_(grid_.layout().stages(0, grid_.layout().joints.size())),
          tape_(frames_ + 1, grid_.size(),
                std::min(kBudget,
                         context.memory_limit - static_cast<std::size_t>(least_bytes(context, part, further_grids)))),
          spare_(grid_.size()),
          other_spare_(grid_.size()),
          peaks_(frames_ + 1, Arithmetic::kZero),
          task_peaks_(frames_ * last_stage().tasks),
          shifts_(frames_ + 1) {
        context.team.touch(tape_.memory());
    }

    [[nodiscard]] Grid<Arithmetic>& grid() { return grid_; }

    // The weight of all paths up to each node of a step, relative to the peak of the step before.
    // Read the steps from the last to the first.
    const Real* at(std::size_t step) {
        tape_.prefetch_before(step);
        return tape_.at(step, [this](std::size_t next, const Real* before, Real* out) { advance(next, before, out); });
    }

    // The largest weight of a step that has been computed.
    [[nodiscard]] Real peak(std::size_t step) const { return peaks_[step]; }

    // The stage that ends each step, and the largest weight in each of its tasks in a frame that has been computed.
    [[nodiscard]] const Stage& last_stage() const { return stages_.back(); }
    [[nodiscard]] std::span<Real> task_peaks(std::size_t frame) {
        return std::span(task_peaks_).subspan(frame * last_stage().tasks, last_stage().tasks);
    }

    // The log weight of all complete paths.
    double total() {
        at(frames_);
        double sum = 0;
        for (std::size_t step = 0; step <= frames_; ++step) {
            sum += shifts_[step] + Arithmetic::to_log(peaks_[step]);
        }
        return sum;
    }

private:
    // Bytes of stored grids, beyond which the tape keeps checkpoints and recomputes.
    static constexpr std::size_t kBudget = 128'000'000;

    static double least_bytes(const Context& context, const Part& part, std::size_t further_grids) {
        const double row_offsets = part.nodes() * static_cast<double>(part.factors.size());
        const double task_peaks =
            part.nodes() / Stage::kTaskNodes * 2 * static_cast<double>(context.model.frames() * sizeof(Real));
        return Tape<Real>::least_bytes(context.model.frames() + 1, part.nodes()) + row_offsets + task_peaks +
               part.nodes() * static_cast<double>((3 + further_grids) * sizeof(Real));
    }

    void advance(std::size_t step, const Real* in, Real* out) {
        if (step > 0 && peaks_[step - 1] == Arithmetic::kZero) {
            return;
        }
        Real *next = spare_.data(), *later = other_spare_.data();
        if (step == 0) {
            grid_.fill_terminal(later);
            in = later;
        }
        shifts_[step] = 0;
        for (std::size_t stage = 0; stage + (step < frames_ ? 1 : 0) < stages_.size(); ++stage) {
            shifts_[step] += grid_.advance(step, stages_[stage], in, next);
            in = next;
            std::swap(next, later);
        }
        const Real scale = step == 0 ? Arithmetic::kOne : Arithmetic::inverse(peaks_[step - 1]);
        if (step == frames_) {
            peaks_[step] = Arithmetic::times(in[0], scale);
            return;
        }
        shifts_[step] += grid_.finish(step, last_stage(), in, scale, out, task_peaks(step));
        const Real peak = std::ranges::max(task_peaks(step));
        peaks_[step] = peak > Arithmetic::kFaintest ? peak : Arithmetic::kZero;
    }

    std::size_t frames_;
    Grid<Arithmetic> grid_;
    std::vector<Stage> stages_;
    Tape<Real> tape_;
    Buffer<Real> spare_, other_spare_;
    std::vector<Real> peaks_, task_peaks_;
    std::vector<double> shifts_;
};

}  // namespace sentrack
