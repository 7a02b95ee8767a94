// The number systems that a grid can work in, each with its kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels.hpp"
#include "model.hpp"

namespace sentrack {

template <class Number>
struct InLogs {
    using Real = Number;
    static constexpr auto kZero = static_cast<Real>(kForbidden);
    static constexpr Real kOne = 0, kFaintest = kZero;

    static Real times(Real a, Real b) { return a + b; }
    static Real inverse(Real x) { return -x; }
    static double to_log(Real x) { return x; }
};

// A centred arithmetic takes each table relative to its largest entry, to stay within its range and
// precision.
struct MaxSingle : InLogs<float> {
    static constexpr bool kCentred = true;
    static constexpr auto kKernels = &InstructionSet::max_single;
};

struct MaxDouble : InLogs<double> {
    static constexpr bool kCentred = false;
    static constexpr auto kKernels = &InstructionSet::max_double;
};

struct LogSum : InLogs<double> {
    static constexpr bool kCentred = false;
    static constexpr auto kKernels = &InstructionSet::log_sum;

    static double plus(double a, double b) {
        return b == kZero ? a : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
    }
    static double share(double part, double whole) { return std::exp(part - whole); }
};

struct ScaledSum {
    using Real = double;
    static constexpr Real kZero = 0, kOne = 1;
    // A step whose peak is no more than this is as good as lost.
    static constexpr Real kFaintest = 1e-250;
    static constexpr bool kCentred = true;
    static constexpr auto kKernels = &InstructionSet::sum;

    static Real inverse(Real x) { return 1 / x; }
    static double to_log(Real x) { return std::log(x); }
    static double times(double a, double b) { return a * b; }
    static double plus(double a, double b) { return a + b; }
    static double share(double part, double whole) { return part * (1 / whole); }
};

}  // namespace sentrack
