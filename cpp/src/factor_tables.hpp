// Factors' scores in one frame, in the arithmetic's numbers and in the order that the kernels read them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels.hpp"
#include "layout.hpp"
#include "matrix.hpp"
#include "memory.hpp"

namespace sentrack {

template <class Real>
std::vector<Stencil> stencils_of(const Model& model, const Layout& layout, const std::vector<const Factor*>& factors) {
    std::vector<Stencil> stencils;
    stencils.reserve(factors.size());
    for (const Factor* factor : factors) {
        stencils.emplace_back(model, layout, *factor, kCacheLine / sizeof(Real));
    }
    return stencils;
}

// Buffers for the values of some stencils, ordered as the kernels expect: those that vary by column come first.
template <class Real>
class RowTables {
public:
    RowTables(const Layout& layout, const std::vector<Stencil>& stencils) : columns_(layout.columns()) {
        for (const Stencil& stencil : stencils) {
            Real* values = values_.emplace_back(stencil.size()).data();
            const auto place =
                stencil.varies() ? tables_.begin() + static_cast<std::ptrdiff_t>(varying_++) : tables_.end();
            tables_.insert(place, {.values = values, .offsets = stencil.row_offsets()});
        }
    }

    [[nodiscard]] Real* values(std::size_t stencil) const { return values_[stencil].data(); }

    [[nodiscard]] Rows<Real> rows(std::size_t first, std::size_t last) const {
        return {.first = first,
                .last = last,
                .columns = columns_,
                .tables = tables_.data(),
                .varying = varying_,
                .count = tables_.size()};
    }

private:
    std::size_t columns_, varying_ = 0;
    std::vector<Buffer<Real>> values_;
    std::vector<RowTable<Real>> tables_;
};

template <class Arithmetic>
class FactorTables {
public:
    using Real = typename Arithmetic::Real;

    FactorTables(const InstructionSet& kernels, const Model& model, const Layout& layout, const Part& part,
                 Direction direction)
        : kernels_(kernels),
          frames_(model.frames()),
          direction_(direction),
          stencils_(stencils_of<Real>(model, layout, part.factors)),
          tables_(layout, stencils_) {
        for (const Stencil& stencil : stencils_) {
            logs_.push_back(stencil.blank_scores());
        }
    }

    [[nodiscard]] std::size_t work_per_node() const { return 2 * (stencils_.size() + 2); }

    // Loads a frame's scores, and returns the log that centring subtracted from them.
    double prepare(std::size_t frame) {
        if (frame == frame_) {
            return shift_;
        }
        frame_ = frame;
        shift_ = 0;
        for (std::size_t index = 0; index < stencils_.size(); ++index) {
            const Factor& factor = stencils_[index].factor();
            prefetch_after(frame, direction_, factor.data, frames_, factor.frame_size);
            double* logs = logs_[index].data();
            const double* scores = factor.data + frame * factor.frame_size;
            stencils_[index].for_each(
                frame, [=](std::size_t entry, std::ptrdiff_t offset) { logs[entry] = scores[offset]; },
                [=](std::size_t entry, std::ptrdiff_t offset, std::size_t length) {
                    std::copy_n(scores + offset, length, logs + entry);
                });
            shift_ += convert<Arithmetic>(kernels_, logs, stencils_[index].size(), tables_.values(index));
        }
        return shift_;
    }

    [[nodiscard]] Rows<Real> rows(std::size_t first, std::size_t last) const { return tables_.rows(first, last); }

private:
    const InstructionSet& kernels_;
    std::size_t frames_, frame_ = SIZE_MAX;
    double shift_ = 0;
    Direction direction_;
    std::vector<Stencil> stencils_;
    RowTables<Real> tables_;
    std::vector<std::vector<double>> logs_;
};

}  // namespace sentrack
