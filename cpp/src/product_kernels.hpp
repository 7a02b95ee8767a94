// The dense matrix products, for kernels.cpp alone.
#pragma once

#include "row_kernels.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// A tile is Height rows of Width vectors, whose accumulators stay in registers. With 32 registers, tall tiles are
// fastest: each scalar is then used once, straight from memory. A single row needs width to hide the latency.
constexpr bool kHasManyRegisters = kVectorBytes == 64;
constexpr std::size_t kUsualWidth = kHasManyRegisters ? 1 : 2, kWidthOfOneRow = 4;

// A tile's place in one batch of a product, with the first column of each of its vectors.
template <std::size_t Width>
struct Tile {
    std::size_t batch, row, columns[Width];
};

template <class Ring, bool ScalarsByRow, class V, std::size_t Height, std::size_t Width,
          class Real = typename Ring::Real>
[[gnu::always_inline]] inline void accumulate(const Product<Real>& p, const Tile<Width>& tile,
                                              V (&sums)[Width][Height]) {
    constexpr std::size_t kLanes = kLanesOf<V, Real>;
    const std::size_t row_stride = ScalarsByRow ? p.depth : 1, depth_stride = ScalarsByRow ? 1 : p.rows;
    const Real* scalars = p.scalars + tile.row * row_stride;
    const Real* vectors = p.vectors + tile.batch * p.depth * p.stride;
    const auto add_terms = [&](auto add) {
        V loaded[Width];
        for (std::size_t w = 0; w < Width; ++w) {
            loaded[w] = load<kLanes>(vectors + tile.columns[w]);
        }
#pragma GCC unroll 12
        for (std::size_t h = 0; h < Height; ++h) {
            const auto scalar = broadcast<kLanes>(scalars[h * row_stride]);
            for (std::size_t w = 0; w < Width; ++w) {
                add(sums[w][h], Ring::times(loaded[w], scalar));
            }
        }
    };
    add_terms([](auto& sum, auto term) { sum = term; });
    for (std::size_t k = 1; k < p.depth; ++k) {
        scalars += depth_stride;
        vectors += p.stride;
        add_terms([](auto& sum, auto term) { sum = Ring::plus(sum, term); });
    }
}

// Computes a tile. If the product has factors, it raises `peaks` to the largest results.
template <class Ring, bool ScalarsByRow, std::size_t Height, std::size_t Width, class Lanes,
          class Real = typename Ring::Real>
[[gnu::always_inline]] inline void multiply_tile(const Product<Real>& p, const Lanes& lanes, const Tile<Width>& tile,
                                                 Vector<Real, Lanes::kLanes>& peaks) {
    Vector<Real, Lanes::kLanes> sums[Width][Height];
    accumulate<Ring, ScalarsByRow>(p, tile, sums);
    if (ScalarsByRow && p.factors != nullptr) {
#pragma GCC unroll 4
        for (std::size_t w = 0; w < Width; ++w) {
            peaks =
                larger(peaks, weigh<Ring>(sums[w], p.scale, *p.factors, p.factors->first + tile.row, tile.columns[w]));
        }
    }
    const std::size_t start = (tile.batch * p.rows + tile.row) * p.out_stride;
    for (std::size_t h = 0; !ScalarsByRow && p.wanted != nullptr && h < Height; ++h) {
        for (const std::size_t column : tile.columns) {
            __builtin_prefetch(p.wanted + start + h * p.out_stride + column, 0, 2);
        }
    }
    Real* out = p.out + start;
#pragma GCC unroll 12
    for (std::size_t h = 0; h < Height; ++h, out += p.out_stride) {
        for (std::size_t w = 0; w < Width; ++w) {
            lanes.write(out + tile.columns[w], sums[w][h]);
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
    constexpr std::size_t kLanes = Lanes::kLanes, kWidest = Height == 1 ? kWidthOfOneRow : kUsualWidth;
    constexpr std::size_t kWidth = kLanes == Ring::kLanes && !Lanes::kOverhangs ? kWidest : 1;
    const Product<Real> p = product;  // A copy, which no store can alias.
    const std::size_t final = Lanes::kOverhangs ? 0 : p.columns - kLanes;
    auto peaks = broadcast<kLanes>(Ring::kZero);
    for (std::size_t batch = region.first_batch; batch < region.last_batch; ++batch) {
        for (std::size_t row = region.top; row < region.bottom; row += Height) {
            std::size_t column = 0;
            for (; kWidth > 1 && column + (kWidth - 1) * kLanes < p.columns; column += kWidth * kLanes) {
                Tile<kWidth> tile{batch, row, {}};
                for (std::size_t w = 0; w < kWidth; ++w) {
                    tile.columns[w] = w + 1 < kWidth ? column + w * kLanes : smaller(column + w * kLanes, final);
                }
                multiply_tile<Ring, ScalarsByRow, Height>(p, lanes, tile, peaks);
            }
            for (; column < final + kLanes; column += kLanes) {
                multiply_tile<Ring, ScalarsByRow, Height>(
                    p, lanes, Tile<1>{.batch = batch, .row = row, .columns = {smaller(column, final)}}, peaks);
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
    constexpr std::size_t kUsualHeight = kHasManyRegisters && !ScalarsByRow ? 12 : 6,
                          kTallest = kIsRare ? 4 : kUsualHeight;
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

}  // namespace
}  // namespace sentrack
