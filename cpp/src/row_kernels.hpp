// The loops that take factors to a grid's rows and back, for kernels.cpp alone.
#pragma once

#include "semirings.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// Calls body<Height>(lanes, top, bottom, column) on tiles that cover the rows once. Taking several rows at a time
// amortises the cost of looping over the tables. `out` is where the body writes the rows, or null.
template <class Ring, class Body, class Real = typename Ring::Real>
void in_tiles(const Rows<Real>& rows, Real* out, const Body& body) {
    constexpr std::size_t kHeight = 6, kBand = 72;
    const auto tiles = [&](auto lanes, std::size_t top, std::size_t bottom, std::size_t column) {
        const std::size_t split = bottom - (bottom - top) % kHeight;
        if (top < split) {
            body.template operator()<kHeight>(lanes, top, split, column);
        }
        if (split < bottom) {
            body.template operator()<1>(lanes, split, bottom, column);
        }
    };
    if (with_overhang<Ring::kLanes>(rows.last - rows.first, rows.columns, out,
                                    [&](auto lanes) { tiles(lanes, rows.first, rows.last, 0); })) {
        return;
    }
    for (std::size_t top = rows.first; top < rows.last; top += kBand) {
        in_vectors<Ring::kLanes>(0, rows.columns, [&]<std::size_t Lanes>(std::size_t first, std::size_t last) {
            for (std::size_t column = first; column < last; column += Lanes) {
                tiles(Within<Lanes>{}, top, smaller(top + kBand, rows.last), column);
            }
        });
    }
}

// Multiplies the vectors of some rows, from `row` on, by the tables. Returns the largest of them, lane by lane.
template <class Ring, std::size_t Lanes, class V, std::size_t Height, class Real = typename Ring::Real>
[[gnu::always_inline]] inline V weigh(V (&values)[Height], const Rows<Real>& rows, std::size_t row,
                                      std::size_t column) {
    for (std::size_t index = 0; index < rows.varying; ++index) {
        const RowTable<Real> table = rows.tables[index];
        for (std::size_t h = 0; h < Height; ++h) {
            values[h] = Ring::times(values[h], load<Lanes>(table.values + column + table.offsets[row + h]));
        }
    }
    for (std::size_t index = rows.varying; index < rows.count; ++index) {
        const RowTable<Real> table = rows.tables[index];
        for (std::size_t h = 0; h < Height; ++h) {
            values[h] = Ring::times(values[h], broadcast<Lanes>(table.values[table.offsets[row + h]]));
        }
    }
    V highest = values[0];
    for (std::size_t h = 1; h < Height; ++h) {
        highest = larger(highest, values[h]);
    }
    return highest;
}

template <class Ring, class Lanes>
typename Ring::Real largest_lane(const Lanes& lanes, Vector<typename Ring::Real, Lanes::kLanes> vector) {
    return fold<typename Ring::Real, Lanes::kLanes>(lanes.without_overhang(vector, Ring::kZero),
                                                    [](auto a, auto b) { return larger(a, b); });
}

template <class Ring, class Real = typename Ring::Real>
Real combine(const Rows<Real>& given, const Real* in, Real floor, Real scale, Real* out) {
    Real peak = Ring::kZero;
    in_tiles<Ring>(given, out,
                   [&]<std::size_t Height>(auto lanes, std::size_t top, std::size_t bottom, std::size_t column) {
                       constexpr std::size_t kLanes = lanes.kLanes;
                       const Rows<Real> rows = given;
                       const Real* source = in + (top - rows.first) * rows.columns + column;
                       Real* target = out + (top - rows.first) * rows.columns + column;
                       const auto floors = broadcast<kLanes>(floor), scales = broadcast<kLanes>(scale);
                       auto peaks = broadcast<kLanes>(peak);
                       for (std::size_t row = top; row < bottom; row += Height) {
                           Vector<Real, kLanes> values[Height];
                           for (std::size_t h = 0; h < Height; ++h, source += rows.columns) {
                               values[h] = Ring::times(Ring::plus(load<kLanes>(source), floors), scales);
                           }
                           peaks = larger(peaks, weigh<Ring, kLanes>(values, rows, row, column));
                           for (std::size_t h = 0; h < Height; ++h, target += rows.columns) {
                               lanes.write(target, values[h]);
                           }
                       }
                       peak = largest_lane<Ring>(lanes, peaks);
                   });
    return peak;
}

template <class Ring, class Real = typename Ring::Real>
void marginalise(const Rows<Real>& given, const Real* a, const Real* b) {
    in_tiles<Ring>(given, static_cast<Real*>(nullptr),
                   [&]<std::size_t Height>(auto lanes, std::size_t top, std::size_t bottom, std::size_t column) {
                       constexpr std::size_t kLanes = lanes.kLanes;
                       const Rows<Real> rows = given;
                       const Real *first = a + column, *second = b + column;
                       std::size_t node = (top - rows.first) * rows.columns;
                       for (std::size_t row = top; row < bottom; row += Height) {
                           Vector<Real, kLanes> values[Height];
                           for (std::size_t h = 0; h < Height; ++h, node += rows.columns) {
                               values[h] = lanes.without_overhang(
                                   Ring::times(load<kLanes>(first + node), load<kLanes>(second + node)), Ring::kZero);
                           }
                           for (std::size_t index = 0; index < rows.varying; ++index) {
                               const RowTable<Real> table = rows.tables[index];
                               // Neighbouring rows often go to one row of the table. They are added up in a register
                               // first, since each would otherwise wait for the store of the one before.
                               std::uint32_t offset = table.offsets[row];
                               auto sum = load<kLanes>(table.values + column + offset);
                               for (std::size_t h = 0; h < Height; ++h) {
                                   if (table.offsets[row + h] != offset) {
                                       store(table.values + column + offset, sum);
                                       offset = table.offsets[row + h];
                                       sum = load<kLanes>(table.values + column + offset);
                                   }
                                   sum = Ring::plus(sum, values[h]);
                               }
                               store(table.values + column + offset, sum);
                           }
                           for (std::size_t h = 0; h < Height && rows.varying < rows.count; ++h) {
                               const Real total =
                                   fold<Real, kLanes>(values[h], [](auto x, auto y) { return Ring::plus(x, y); });
                               for (std::size_t index = rows.varying; index < rows.count; ++index) {
                                   Real& sum = rows.tables[index].values[rows.tables[index].offsets[row + h]];
                                   sum = Ring::plus(sum, total);
                               }
                           }
                       }
                   });
}

}  // namespace
}  // namespace sentrack
