// The loops that take factors to a grid's rows and back, for kernels.cpp alone. They take several rows at a time, which
// amortises the cost of looping over the tables.
#pragma once

#include "semirings.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// Multiplies the vectors of some rows, from `row` on, by `scale` and the tables. Returns the largest, lane by lane.
template <class Ring, class V, std::size_t Height, class Real = typename Ring::Real>
[[gnu::always_inline]] inline V weigh(V (&values)[Height], Real scale, const Rows<Real>& rows, std::size_t row,
                                      std::size_t column) {
    constexpr std::size_t kLanes = kLanesOf<V, Real>;
    for (V& value : values) {
        value = Ring::times(value, broadcast<kLanes>(scale));
    }
    for (std::size_t index = 0; index < rows.varying; ++index) {
        const RowTable<Real> table = rows.tables[index];
        for (std::size_t h = 0; h < Height; ++h) {
            values[h] = Ring::times(values[h], load<kLanes>(table.values + column + table.offsets[row + h]));
        }
    }
    for (std::size_t index = rows.varying; index < rows.count; ++index) {
        const RowTable<Real> table = rows.tables[index];
        for (std::size_t h = 0; h < Height; ++h) {
            values[h] = Ring::times(values[h], broadcast<kLanes>(table.values[table.offsets[row + h]]));
        }
    }
    V highest = values[0];
    for (std::size_t h = 1; h < Height; ++h) {
        highest = larger(highest, values[h]);
    }
    return highest;
}

// Adds the vectors of some rows, from `row` on, to the tables.
template <class Ring, class V, std::size_t Height, class Real = typename Ring::Real>
[[gnu::always_inline]] inline void tally(const V (&values)[Height], const Rows<Real>& rows, std::size_t row,
                                         std::size_t column) {
    constexpr std::size_t kLanes = kLanesOf<V, Real>;
    for (std::size_t index = 0; index < rows.varying; ++index) {
        Real* sums = rows.tables[index].values + column;
        const std::uint32_t* offsets = rows.tables[index].offsets + row;
        // Neighbouring rows often go to one row of the table. They are added up in a register first, since each would
        // otherwise wait for the store of the one before.
        std::uint32_t offset = offsets[0];
        V sum = values[0];
        for (std::size_t h = 1; h < Height; ++h) {
            if (offsets[h] == offset) {
                sum = Ring::plus(sum, values[h]);
            } else {
                store(sums + offset, Ring::plus(load<kLanes>(sums + offset), sum));
                offset = offsets[h];
                sum = values[h];
            }
        }
        store(sums + offset, Ring::plus(load<kLanes>(sums + offset), sum));
    }
    if (rows.varying == rows.count) {
        return;
    }
#pragma GCC unroll 6
    for (std::size_t h = 0; h < Height; ++h) {
        const Real total = fold<Real, kLanes>(values[h], [](auto a, auto b) { return Ring::plus(a, b); });
        for (std::size_t index = rows.varying; index < rows.count; ++index) {
            Real& sum = rows.tables[index].values[rows.tables[index].offsets[row + h]];
            sum = Ring::plus(sum, total);
        }
    }
}

template <class Ring, class Lanes>
typename Ring::Real largest_lane(const Lanes& lanes, Vector<typename Ring::Real, Lanes::kLanes> vector) {
    return fold<typename Ring::Real, Lanes::kLanes>(lanes.without_overhang(vector, Ring::kZero),
                                                    [](auto a, auto b) { return larger(a, b); });
}

// Combines one vector of each of the rows top..bottom, Height rows at a time.
template <class Ring, std::size_t Height, class Lanes, class Real = typename Ring::Real>
Real combine_strip(const Combination<Real>& combination, Lanes lanes, std::size_t top, std::size_t bottom,
                   std::size_t column) {
    constexpr std::size_t kLanes = Lanes::kLanes;
    const Combination<Real> c = combination;  // A copy, which no store can alias.
    const std::size_t columns = c.factors.columns;
    auto peaks = broadcast<kLanes>(Ring::kZero);
    for (std::size_t row = top; row < bottom; row += Height) {
        const std::size_t start = (row - c.factors.first) * columns + column;
        Vector<Real, kLanes> values[Height], products[Height];
        for (std::size_t h = 0; h < Height; ++h) {
            values[h] = load<kLanes>(c.in + start + h * columns);
        }
        if (c.partner != nullptr) {
            for (std::size_t h = 0; h < Height; ++h) {
                products[h] = lanes.without_overhang(
                    Ring::times(values[h], load<kLanes>(c.partner + start + h * columns)), Ring::kZero);
                values[h] = Ring::plus(values[h], broadcast<kLanes>(c.floor));
            }
            tally<Ring>(products, c.sums, row, column);
        }
        peaks = larger(peaks, weigh<Ring>(values, c.scale, c.factors, row, column));
        for (std::size_t h = 0; h < Height; ++h) {
            lanes.write(c.out + start + h * columns, values[h]);
        }
    }
    return largest_lane<Ring>(lanes, peaks);
}

template <class Ring, class Real = typename Ring::Real>
Real combine(const Combination<Real>& c) {
    constexpr std::size_t kHeight = 6, kBand = 72;
    const Rows<Real>& rows = c.factors;
    Real peak = Ring::kZero;
    const auto strip = [&](auto lanes, std::size_t first, std::size_t last, std::size_t column) {
        const std::size_t split = last - (last - first) % kHeight;
        if (first < split) {
            peak = larger(peak, combine_strip<Ring, kHeight>(c, lanes, first, split, column));
        }
        if (split < last) {
            peak = larger(peak, combine_strip<Ring, 1>(c, lanes, split, last, column));
        }
    };
    if (with_overhang<Ring::kLanes>(rows.last - rows.first, rows.columns, c.out,
                                    [&](auto lanes) { strip(lanes, rows.first, rows.last, 0); })) {
        return peak;
    }
    for (std::size_t top = rows.first; top < rows.last; top += kBand) {
        in_vectors<Ring::kLanes>(0, rows.columns, [&]<std::size_t Lanes>(std::size_t start, std::size_t end) {
            for (std::size_t column = start; column < end; column += Lanes) {
                strip(Within<Lanes>{}, top, smaller(top + kBand, rows.last), column);
            }
        });
    }
    return peak;
}

}  // namespace
}  // namespace sentrack
