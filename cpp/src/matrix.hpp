// One joint's edges in one step, in the form that the kernels apply fastest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "kernels.hpp"
#include "layout.hpp"
#include "memory.hpp"
#include "model.hpp"

namespace sentrack {

// Converts logs to an arithmetic's numbers. Returns the shift: the log subtracted from them all by centring, or 0.
template <class Arithmetic>
double convert(const InstructionSet& kernels, const double* logs, std::size_t count, typename Arithmetic::Real* out) {
    const double peak = Arithmetic::kCentred ? kernels.largest(logs, count) : 0;
    const double shift = peak > kForbidden ? peak : 0;
    (kernels.*Arithmetic::kKernels).convert(logs, count, shift, out);
    return shift;
}

// An array with the shape (batches, slots, stride).
template <class Real>
struct Strided {
    Real* data;
    std::size_t stride;
};

template <class Arithmetic>
class Matrix {
public:
    using Real = typename Arithmetic::Real;

    // `share` scales the edges' logs.
    Matrix(const InstructionSet& kernels, const Layout& layout, const Joint& joint, Direction direction, double share)
        : kernels_(&kernels),
          axes_(&layout.axes[joint.first], joint.last - joint.first),
          count_(joint.size),
          share_(share),
          direction_(direction),
          is_last_(joint.stride == 1),
          is_alone_(layout.axes.size() == 1),
          logs_(count_ * count_),
          dense_(count_ * count_) {}

    // Loads the edges of a step, and returns the log that centring subtracted from them.
    double prepare(std::size_t step) {
        return step == step_ || (is_steady_ && axes_[0]->is_steady(step)) ? shift_ : load(step);
    }

    // The dense matrix, indexed [input slot, output slot].
    [[nodiscard]] const Real* weights() const { return dense_.data(); }

    [[nodiscard]] std::size_t work_per_node() const { return is_sparse_ ? 2 * (edges_ / count_ + 2) : count_ + 2; }

    // Multiplies `in` by the matrix along this joint, on the first `columns` of each row. For `wanted`, see Product.
    void apply(std::size_t batches, std::size_t columns, Strided<const Real> in, Strided<Real> out,
               const Real* wanted = nullptr) const {
        if (is_sparse_) {
            kernels().multiply_sparse(sparse_product(batches, columns, in, out));
        } else if (in.stride > 1 || out.stride > 1) {
            kernels().multiply({.scalars = dense_.data(),
                                .are_scalars_by_row = false,
                                .vectors = in.data,
                                .out = out.data,
                                .stride = in.stride,
                                .out_stride = out.stride,
                                .rows = count_,
                                .depth = count_,
                                .columns = columns,
                                .batches = batches,
                                .wanted = wanted});
        } else {
            kernels().multiply(row_product(batches, in.data, out.data));
        }
    }

    // Multiplies some rows by the matrix of the last axis, then by `scale` and their factors. Returns the largest
    // result.
    Real apply_with_factors(const Rows<Real>& rows, const Real* in, Real scale, Real* spare, Real* out) const {
        if (is_sparse_) {
            apply(rows.last - rows.first, 1, {in, 1}, {spare, 1});
            return kernels().combine({.factors = rows, .in = spare, .scale = scale, .out = out});
        }
        Product<Real> product = row_product(rows.last - rows.first, in, out);
        product.factors = &rows;
        product.scale = scale;
        return kernels().multiply(product);
    }

    // Like `apply`, for a word's transitions. For each, it also adds to flows[input slot, output slot] the dot product
    // of `in` at the input slot and `partner` at the output slot.
    void apply_with_flows(std::size_t batches, std::size_t columns, Strided<const Real> in, Strided<Real> out,
                          const Real* partner, Real* flows) const {
        SparseProduct<Real> product = sparse_product(batches, columns, in, out);
        product.partner = partner;
        product.flows = flows;
        kernels().multiply_with_flows(product);
    }

private:
    [[nodiscard]] const Kernels<Real>& kernels() const { return kernels_->*Arithmetic::kKernels; }

    double load(std::size_t step) {
        axes_[0]->prefetch_after(step, direction_);
        joint_edges(axes_, step, logs_.data());
        for (std::size_t from = 0; direction_ == Direction::backward && from < count_; ++from) {
            for (std::size_t to = 0; to < from; ++to) {
                std::swap(logs_[from * count_ + to], logs_[to * count_ + from]);
            }
        }
        if (share_ != 1) {
            std::ranges::transform(logs_, logs_.begin(), [share = share_](double score) { return score * share; });
        }
        shift_ = convert<Arithmetic>(*kernels_, logs_.data(), logs_.size(), dense_.data());
        step_ = step;
        is_steady_ = axes_[0]->is_steady(step);
        edges_ = logs_.size();
        // Finding the forbidden edges takes a pass, which is not worthwhile for one axis whose edges keep changing.
        if (is_steady_ || !is_alone_) {
            edges_ -= static_cast<std::size_t>(std::count(dense_.data(), dense_.data() + edges_, Arithmetic::kZero));
        }
        is_sparse_ = is_sparse(edges_, count_, is_last_, kernels().lanes);
        if (is_sparse_ || (is_steady_ && !is_last_)) {
            list_edges();
        }
        return shift_;
    }

    // Along the last axis the matrix supplies the vectors and the grid the scalars.
    [[nodiscard]] Product<Real> row_product(std::size_t rows, const Real* in, Real* out) const {
        return {.scalars = in,
                .are_scalars_by_row = true,
                .vectors = dense_.data(),
                .out = out,
                .stride = count_,
                .out_stride = count_,
                .rows = rows,
                .depth = count_,
                .columns = count_,
                .batches = 1};
    }

    [[nodiscard]] SparseProduct<Real> sparse_product(std::size_t batches, std::size_t columns, Strided<const Real> in,
                                                     Strided<Real> out) const {
        return {.starts = starts_.data(),
                .sources = sources_.data(),
                .weights = weights_.data(),
                .vectors = in.data,
                .out = out.data,
                .stride = in.stride,
                .out_stride = out.stride,
                .rows = count_,
                .columns = columns,
                .batches = batches};
    }

    void list_edges() {
        starts_.resize(count_ + 1);
        sources_.resize(edges_ + 1);
        weights_.resize(edges_ + 1);
        std::uint32_t listed = 0;
        for (std::size_t out = 0; out < count_; ++out) {
            for (std::size_t in = 0; in < count_; ++in) {
                // Every entry is written, and a forbidden one is then overwritten, since a branch would be
                // mispredicted.
                const Real weight = dense_.data()[in * count_ + out];
                sources_[listed] = static_cast<std::uint32_t>(in);
                weights_[listed] = weight;
                listed += weight != Arithmetic::kZero ? 1 : 0;
            }
            starts_[out + 1] = listed;
        }
    }

    const InstructionSet* kernels_;
    std::span<const Axis* const> axes_;
    std::size_t count_, edges_ = 0, step_ = SIZE_MAX;
    double share_, shift_ = 0;
    Direction direction_;
    bool is_last_, is_alone_, is_sparse_ = false, is_steady_ = false;
    std::vector<double> logs_;
    Buffer<Real> dense_;
    std::vector<Real> weights_;
    std::vector<std::uint32_t> starts_, sources_;
};

}  // namespace sentrack
