// The sparse matrix products, for kernels.cpp alone.
#pragma once

#include "semirings.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// Applies `Count` entries of a row at once, with their weights in registers. All but the row's first entries add to
// `out`.
template <class Ring, bool HasFlows, std::size_t Lanes, std::size_t Count, class Real = typename Ring::Real>
[[gnu::always_inline]] inline void multiply_entries(const SparseProduct<Real>& p, std::size_t row, std::size_t entry,
                                                    std::size_t first, std::size_t last) {
    last = Lanes < Ring::kLanes ? first + Lanes : last;  // So the compiler knows that a narrow vector comes only once.
    const bool is_first = entry == p.starts[row];
    Vector<Real, Lanes> weights[Count + 1], flows[Count + 1];
    const Real* sources[Count + 1];
#pragma GCC unroll 4
    for (std::size_t index = 0; index < Count; ++index) {
        weights[index] = broadcast<Lanes>(p.weights[entry + index]);
        flows[index] = broadcast<Lanes>(Ring::kZero);
        sources[index] = p.vectors + p.sources[entry + index] * p.stride;
    }
    for (std::size_t batch = 0; batch < p.batches; ++batch) {
        Real* out = p.out + (batch * p.rows + row) * p.out_stride;
        const std::size_t start = batch * p.rows * p.stride;
        for (std::size_t column = first; column < last; column += Lanes) {
            auto sum = is_first ? broadcast<Lanes>(Ring::kZero) : load<Lanes>(out + column);
            const auto partner = HasFlows ? in_register(load<Lanes>(p.partner + start + row * p.stride + column)) : sum;
#pragma GCC unroll 4
            for (std::size_t index = 0; index < Count; ++index) {
                const auto loaded = load<Lanes>(sources[index] + start + column);
                const auto source = HasFlows ? in_register(loaded) : loaded;
                sum = Ring::plus(sum, Ring::times(source, weights[index]));
                flows[index] = Ring::plus(flows[index], Ring::times(source, partner));
            }
            store(out + column, sum);
        }
    }
#pragma GCC unroll 4
    for (std::size_t index = 0; HasFlows && index < Count; ++index) {
        Real& flow = p.flows[p.sources[entry + index] * p.rows + row];
        flow = Ring::plus(flow, fold<Real, Lanes>(flows[index], [](auto a, auto b) { return Ring::plus(a, b); }));
    }
}

template <class Ring, bool HasFlows, class Real = typename Ring::Real>
void multiply_sparse(const SparseProduct<Real>& product) {
    in_vectors<Ring::kLanes>(0, product.columns, [&]<std::size_t Lanes>(std::size_t first, std::size_t last) {
        const SparseProduct<Real> p = product;
        for (std::size_t row = 0; row < p.rows; ++row) {
            std::size_t entry = p.starts[row];
            const std::size_t end = p.starts[row + 1];
            for (; entry + 3 <= end; entry += 3) {
                multiply_entries<Ring, HasFlows, Lanes, 3>(p, row, entry, first, last);
            }
            if (entry + 2 == end) {
                multiply_entries<Ring, HasFlows, Lanes, 2>(p, row, entry, first, last);
            } else if (entry + 1 == end) {
                multiply_entries<Ring, HasFlows, Lanes, 1>(p, row, entry, first, last);
            } else if (p.starts[row] == end) {
                multiply_entries<Ring, HasFlows, Lanes, 0>(p, row, entry, first, last);
            }
        }
    });
}

}  // namespace
}  // namespace sentrack
