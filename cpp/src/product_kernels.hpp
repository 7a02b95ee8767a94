// The matrix products that apply an axis's edges, for kernels.cpp alone.
#pragma once

#include "row_kernels.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// A tile is Height rows of Width vectors, whose accumulators stay in registers. With 32 registers, tall tiles are
// fastest: each scalar is then used once, straight from memory.
constexpr bool kHasManyRegisters = kVectorBytes == 64;

constexpr std::size_t width_for(std::size_t height) { return height == 1 ? 4 : kHasManyRegisters ? 1 : 2; }

// A tile's place in one batch of a product. The last of its vectors starts `last` columns after the first.
struct Tile {
    std::size_t batch, row, column, last;
};

// Computes a tile. If the product has factors, it raises `peaks` to the largest results.
template <class Ring, bool ScalarsByRow, std::size_t Height, std::size_t Width, class Lanes,
          class Real = typename Ring::Real>
[[gnu::always_inline]] inline void multiply_tile(const Product<Real>& p, const Lanes& lanes, Tile tile,
                                                 Vector<Real, Lanes::kLanes>& peaks) {
    constexpr std::size_t kLanes = Lanes::kLanes;
    const auto column = [tile](std::size_t w) { return w > 0 && w + 1 == Width ? tile.last : w * kLanes; };
    const Real* scalars = p.scalars + (ScalarsByRow ? tile.row * p.depth : tile.row);
    const Real* vectors = p.vectors + tile.batch * p.depth * p.stride + tile.column;
    Vector<Real, kLanes> sums[Width][Height];
    const auto accumulate = [&](auto add) {
        Vector<Real, kLanes> loaded[Width];
        for (std::size_t w = 0; w < Width; ++w) {
            loaded[w] = load<kLanes>(vectors + column(w));
        }
#pragma GCC unroll 12
        for (std::size_t h = 0; h < Height; ++h) {
            const auto scalar = broadcast<kLanes>(scalars[ScalarsByRow ? h * p.depth : h]);
            for (std::size_t w = 0; w < Width; ++w) {
                add(sums[w][h], Ring::times(loaded[w], scalar));
            }
        }
    };
    accumulate([](auto& sum, auto term) { sum = term; });
    for (std::size_t k = 1; k < p.depth; ++k) {
        scalars += ScalarsByRow ? 1 : p.rows;
        vectors += p.stride;
        accumulate([](auto& sum, auto term) { sum = Ring::plus(sum, term); });
    }
    if (ScalarsByRow && p.factors != nullptr) {
#pragma GCC unroll 4
        for (std::size_t w = 0; w < Width; ++w) {
            for (auto& sum : sums[w]) {
                sum = Ring::times(sum, broadcast<kLanes>(p.scale));
            }
            peaks = larger(
                peaks, weigh<Ring, kLanes>(sums[w], *p.factors, p.factors->first + tile.row, tile.column + column(w)));
        }
    }
    const std::size_t start = (tile.batch * p.rows + tile.row) * p.out_stride + tile.column;
    for (std::size_t h = 0; !ScalarsByRow && p.wanted != nullptr && h < Height; ++h) {
        for (std::size_t w = 0; w < Width; ++w) {
            __builtin_prefetch(p.wanted + start + h * p.out_stride + column(w), 0, 2);
        }
    }
    Real* out = p.out + start;
#pragma GCC unroll 12
    for (std::size_t h = 0; h < Height; ++h, out += p.out_stride) {
        for (std::size_t w = 0; w < Width; ++w) {
            lanes.write(out + column(w), sums[w][h]);
        }
    }
}

// Some rows of some batches of a product.
struct Region {
    std::size_t top, bottom, first_batch, last_batch;
};

// Computes a region in bands of Height rows. A last vector that would pass the end of a longer row is moved back
// instead. It computes some columns twice, to the same value.
template <class Ring, bool ScalarsByRow, std::size_t Height, class Lanes, class Real = typename Ring::Real>
[[gnu::noinline]] Real multiply_bands(const Product<Real>& product, Lanes lanes, Region region) {
    constexpr std::size_t kLanes = Lanes::kLanes,
                          kWidth = kLanes == Ring::kLanes && !Lanes::kOverhangs ? width_for(Height) : 1;
    const Product<Real> p = product;  // A copy, which no store can alias.
    const std::size_t final = Lanes::kOverhangs ? 0 : p.columns - kLanes;
    auto peaks = broadcast<kLanes>(Ring::kZero);
    for (std::size_t batch = region.first_batch; batch < region.last_batch; ++batch) {
        for (std::size_t row = region.top; row < region.bottom; row += Height) {
            std::size_t column = 0;
            for (; kWidth > 1 && column + (kWidth - 1) * kLanes < p.columns; column += kWidth * kLanes) {
                const std::size_t last = smaller((kWidth - 1) * kLanes, final - column);
                multiply_tile<Ring, ScalarsByRow, Height, kWidth>(p, lanes, {batch, row, column, last}, peaks);
            }
            for (; column < final + kLanes; column += kLanes) {
                multiply_tile<Ring, ScalarsByRow, Height, 1>(p, lanes, {batch, row, smaller(column, final), 0}, peaks);
            }
        }
    }
    return ScalarsByRow ? largest_lane<Ring>(lanes, peaks) : Ring::kZero;
}

template <class Ring, bool ScalarsByRow, class Lanes, class Real = typename Ring::Real>
Real multiply_rows(const Product<Real>& p, Lanes lanes) {
    // Scalars by row need an address register for each row of a tile. Narrow vectors that do not overhang take only odd
    // strips, which do not repay the time to compile more heights.
    constexpr bool kIsRare = Lanes::kLanes == 1 || (Lanes::kLanes < Ring::kLanes && !Lanes::kOverhangs);
    constexpr std::size_t kTallest = kIsRare ? 4 : kHasManyRegisters && !ScalarsByRow ? 12 : 6;
    constexpr std::size_t kNextTallest = kTallest == 12 ? 8 : 4;
    // Overhanging rows must be written in order, so batches go together only if one height covers them.
    const bool is_one_height = p.rows % kTallest == 0 || p.rows == kNextTallest || p.rows <= 4;
    const std::size_t together = Lanes::kOverhangs && !is_one_height ? 1 : p.batches;
    Real peak = Ring::kZero;
    for (std::size_t batch = 0; batch < p.batches; batch += together) {
        std::size_t top = 0;
        const auto bands = [&]<std::size_t Height>() {
            if (const std::size_t bottom = p.rows - (p.rows - top) % Height; top < bottom) {
                peak = larger(
                    peak, multiply_bands<Ring, ScalarsByRow, Height>(p, lanes, {top, bottom, batch, batch + together}));
                top = bottom;
            }
        };
        bands.template operator()<kTallest>();
        bands.template operator()<kNextTallest>();
        bands.template operator()<4>();
        bands.template operator()<1>();
    }
    return peak;
}

template <class Ring, std::size_t Lanes = Ring::kLanes, class Real = typename Ring::Real>
Real multiply(const Product<Real>& p) {
    Real peak = Ring::kZero;
    const auto run = [&](auto lanes) {
        peak = p.are_scalars_by_row ? multiply_rows<Ring, true>(p, lanes) : multiply_rows<Ring, false>(p, lanes);
    };
    if (p.columns >= Lanes) {
        run(Within<Lanes>{});
    } else if constexpr (Lanes > 1) {
        if (p.out_stride != p.columns || !with_overhang<Lanes>(p.batches * p.rows, p.columns, p.out, run)) {
            return multiply<Ring, Lanes / 2>(p);
        }
    }
    return peak;
}

// Applies `Count` entries of a row at once, with their weights in registers. All but the row's first entries add to
// `out`.
template <class Ring, bool HasFlows, std::size_t Lanes, std::size_t Count, class Real = typename Ring::Real>
[[gnu::always_inline]] inline void multiply_entries(const SparseProduct<Real>& p, std::size_t row, std::size_t entry,
                                                    std::size_t first, std::size_t last) {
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
            const auto partner = HasFlows ? load<Lanes>(p.partner + start + row * p.stride + column) : sum;
#pragma GCC unroll 4
            for (std::size_t index = 0; index < Count; ++index) {
                const auto source = load<Lanes>(sources[index] + start + column);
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
