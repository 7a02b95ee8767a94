// Memory for the grids of many steps.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "memory.hpp"

namespace sentrack {

// Stores the grid of each step, to be read in the reverse of the order of computation. If they exceed `budget` bytes,
// it keeps a checkpoint at the end of each segment of steps and recomputes a segment when it is read. Memory then grows
// with the square root of the number of steps.
template <class Real>
class Tape {
public:
    Tape(std::size_t steps, std::size_t size, std::size_t budget)
        : stride_(divided_up(size * sizeof(Real), kCacheLine) * kCacheLine / sizeof(Real)),
          length_(std::clamp(budget / (stride_ * sizeof(Real)), shortest_segment(steps), steps)),
          // The short segment comes first, so that a full one is in memory when reading begins at the end.
          lead_((length_ - steps % length_) % length_),
          segments_(divided_up(steps, length_)),
          segment_(length_ * stride_),
          checkpoints_((segments_ - 1) * stride_) {}

    static double least_bytes(std::size_t steps, double size) {
        return 2 * static_cast<double>(shortest_segment(steps)) * size * sizeof(Real);
    }

    [[nodiscard]] std::span<std::byte> memory() const {
        return std::as_writable_bytes(std::span(segment_.data(), length_ * stride_));
    }

    // Returns a step's grid, which is valid until the next call. advance(step, previous grid or null, out) computes a
    // grid, and must be deterministic.
    template <class Advance>
    const Real* at(std::size_t step, const Advance& advance) {
        const std::size_t wanted = (step + lead_) / length_;
        while (!is_loaded_ || loaded_ != wanted) {
            load(std::min(wanted, saved_), advance);
        }
        return segment_.data() + (step + lead_) % length_ * stride_;
    }

    // Starts to fetch a small grid that will be read soon after this step's.
    void prefetch_before(std::size_t step) const {
        prefetch_after((step + lead_) % length_, Direction::backward, segment_.data(), length_, stride_);
    }

private:
    static std::size_t shortest_segment(std::size_t steps) {
        return static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(steps))));
    }

    template <class Advance>
    void load(std::size_t segment, const Advance& advance) {
        const Real* before = segment == 0 ? nullptr : checkpoints_.data() + (segment - 1) * stride_;
        for (std::size_t place = segment == 0 ? lead_ : 0; place < length_; ++place) {
            Real* out = segment_.data() + place * stride_;
            advance(segment * length_ + place - lead_, before, out);
            before = out;
        }
        loaded_ = segment;
        is_loaded_ = true;
        if (segment == saved_ && segment < segments_ - 1) {
            std::copy_n(before, stride_, checkpoints_.data() + saved_++ * stride_);
        }
    }

    std::size_t stride_, length_, lead_, segments_;
    Buffer<Real> segment_, checkpoints_;
    std::size_t saved_ = 0, loaded_ = 0;
    bool is_loaded_ = false;
};

}  // namespace sentrack
