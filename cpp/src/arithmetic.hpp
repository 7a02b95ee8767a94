// The semirings ("arithmetics") that a Grid can compute in. Each names its table of kernels.
//
// kZero and kOne are the identities of plus and times. If kCentred is set, each table of scores is shifted so that its
// largest log is 0, to stay within the number type's range and precision.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels.hpp"
#include "model.hpp"

namespace sentrack {

// The base of the semirings whose values are logs, in which "times" is addition.
template <class Number>
struct InLogs {
    using Real = Number;
    static constexpr auto kZero = static_cast<Real>(kForbidden);
    static constexpr Real kOne = 0, kFaintest = kZero;

    static Real times(Real a, Real b) { return a + b; }
    static Real inverse(Real x) { return -x; }
    static double to_log(Real x) { return x; }
};

// Max-plus in single precision, which dense Viterbi tries first.
struct MaxSingle : InLogs<float> {
    static constexpr bool kCentred = true;
    static constexpr auto kKernels = &InstructionSet::max_single;
};

// Max-plus in double precision, for Viterbi's fallback and the pruned decoder's bounds.
struct MaxDouble : InLogs<double> {
    static constexpr bool kCentred = false;
    static constexpr auto kKernels = &InstructionSet::max_double;
};

// Sum-product in logs, for forward-backward when SumDouble underflows.
struct LogSum : InLogs<double> {
    static constexpr bool kCentred = false;
    static constexpr auto kKernels = &InstructionSet::log_sum;

    static double plus(double a, double b) {
        return b == kZero ? a : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
    }
    static double share(double part, double whole) { return std::exp(part - whole); }
};

// Sum-product on probabilities that are rescaled in each step.
template <class Number>
struct InProbabilities {
    using Real = Number;
    static constexpr Real kZero = 0, kOne = 1;
    static constexpr bool kCentred = true;

    static Real inverse(Real x) { return 1 / x; }
    static double to_log(double x) { return std::log(x); }
    static Real times(Real a, Real b) { return a * b; }
    static Real plus(Real a, Real b) { return a + b; }
    static double share(double part, double whole) { return part * (1 / whole); }
};

// Sum-product in single precision, which forward-backward tries first on a large grid.
struct SumSingle : InProbabilities<float> {
    // A step whose largest value is no more than this is treated as having underflowed.
    static constexpr Real kFaintest = 1e-30F;
    // The most probability that underflow may lose, over all the frames.
    static constexpr double kTolerance = 1e-7;
    static constexpr auto kKernels = &InstructionSet::sum_single;
};

// Sum-product in double precision, for small grids and for when SumSingle underflows.
struct SumDouble : InProbabilities<double> {
    static constexpr Real kFaintest = 1e-250;
    static constexpr double kTolerance = 1e-12;
    static constexpr auto kKernels = &InstructionSet::sum_double;
};

}  // namespace sentrack
