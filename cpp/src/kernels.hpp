// The inner loops, as tables of functions: one table for each instruction set and arithmetic.
// "Times" and "plus" below are those of the arithmetic, so + and max for Viterbi.
//
// The files that fill these tables include this one, so it must hold nothing that generates code:
// the linker could pick an AVX copy of an inline function for every caller.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sentrack {

// A kernel may read this many bytes past the end of a grid or a matrix, and ignores what it finds there.
constexpr std::size_t kOverhangBytes = 64;

// A factor's values, aligned with a grid: those for the grid's row r start at values + offsets[r]. Each run
// of values is padded to a whole number of vectors.
template <class Real>
struct RowTable {
    Real* values;
    const std::uint32_t* offsets;
};

// Rows first..last of a grid. The first `varying` tables have a value for each column, the rest one for the
// row.
template <class Real>
struct Rows {
    std::size_t first, last, columns;
    const RowTable<Real>* tables;
    std::size_t varying, count;
};

// out[row][column] = plus over k of scalars[row][k] times vectors[k][column], for each batch.
template <class Real>
struct Product {
    const Real* scalars;
    bool are_scalars_by_row;  // whether they are stored as [row][k], and not as [k][row]
    const Real* vectors;
    Real* out;
    std::size_t stride, out_stride;  // between the rows of `vectors`, and of `out`
    std::size_t rows, depth, columns;
    std::size_t batches;  // each has `depth` rows of `vectors`, and `rows` rows of `out`
    // If given, for scalars not by row, an array like `out` that will be needed soon. It is fetched into the cache
    // meanwhile, since the product is limited by arithmetic and the passes that first touch such arrays are not.
    const Real* wanted = nullptr;
    // If given, for scalars by row, `out` is also multiplied by `scale` and these tables, as in a Combination.
    const Rows<Real>* factors = nullptr;
    Real scale = 0;
};

// A Product whose scalars are in compressed sparse row form: row r has weights[i] at k = sources[i], for i from
// starts[r] to starts[r + 1].
template <class Real>
struct SparseProduct {
    const std::uint32_t* starts;
    const std::uint32_t* sources;
    const Real* weights;
    const Real* vectors;
    Real* out;
    std::size_t stride, out_stride, rows, columns, batches;
    // For Kernels::multiply_with_flows: the dot product of row r of `partner` and row k of `vectors` is added to
    // flows[k][r] for each entry.
    const Real* partner = nullptr;
    Real* flows = nullptr;
};

// out = in times scale times the factors. The arrays point at the first of the rows.
template <class Real>
struct Combination {
    Rows<Real> factors;
    const Real* in;
    Real scale;
    Real* out;
    // If given, in times partner is first summed into each table of `sums`, over the axes that the table does not have,
    // and `floor` is then added to `in`.
    const Real* partner = nullptr;
    Rows<Real> sums = {};
    Real floor = 0;
};

template <class Real>
struct Kernels {
    std::size_t lanes;  // in a full vector
    // Returns the largest result, if the product has factors.
    Real (*multiply)(const Product<Real>& product);
    void (*multiply_sparse)(const SparseProduct<Real>& product);
    // Returns the largest result.
    Real (*combine)(const Combination<Real>& combination);
    // Subtracts `shift` from each log, and converts it to this arithmetic's representation.
    void (*convert)(const double* logs, std::size_t count, double shift, Real* out);
    // The rest are null for the max-plus arithmetics.
    void (*multiply_with_flows)(const SparseProduct<Real>& product);
    Real (*dot)(const Real* a, const Real* b, std::size_t count);
    // Adds to `out` the share of `whole` that each element of a times b has, multiplied by `mass`. A share of no more
    // than `least` counts as 0.
    void (*add_shares)(const Real* a, const Real* b, std::size_t count, double whole, double least, double mass,
                       double* out);
};

struct InstructionSet {
    Kernels<float> max_single, sum_single;
    Kernels<double> max_double, sum_double, log_sum;
    double (*largest)(const double* values, std::size_t count);
    // Whether every value is at most `limit`. A NaN makes it false.
    bool (*all_at_most)(const double* values, std::size_t count, double limit);
    // A benchmark loop that saturates the arithmetic units. Returns the number of max-adds done.
    double (*spin)(std::size_t rounds);
};

extern const InstructionSet baseline_kernels, avx2_kernels, avx512_kernels;

}  // namespace sentrack
