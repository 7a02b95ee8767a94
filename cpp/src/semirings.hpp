// The semirings over SIMD vectors, for kernels.cpp alone.
#pragma once

#include "vectors.hpp"

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

// The coefficient of x to the power of `Term` in the Taylor series of exp(x).
template <int Term>
constexpr double kTaylor = kTaylor<Term - 1> / Term;
template <>
constexpr double kTaylor<0> = 1;

template <int Degree, int Term = 0, class V>
V taylor_series(V x) {
    if constexpr (Term + 1 == Degree) {
        return x * kTaylor<Degree> + kTaylor<Term>;
    } else {
        return taylor_series<Degree, Term + 1>(x) * x + kTaylor<Term>;
    }
}

// Computes exp(x) for x <= 0, to within two units in the last place of a Real. Returns 0 for x <= -700.
template <class Real, std::size_t Lanes>
Vector<Real, Lanes> exponential(Vector<double, Lanes> x) {
    using V = Vector<double, Lanes>;
    using Bits = Vector<std::uint64_t, Lanes>;
    constexpr double kLowest = -700, kRounder = 0x1.8p52;
    // NOLINTNEXTLINE(modernize-use-std-numbers): ln 2 is split so that multiples of its high part are exact.
    constexpr double kLog2E = 0x1.71547652b82fep0, kLn2High = 0x1.62e42feep-1, kLn2Low = 0x1.a39ef35793c76p-33;
    constexpr int kDegree = sizeof(Real) == sizeof(double) ? 13 : 7, kMantissaBits = 52;
    const V clamped = larger(x, broadcast<Lanes>(kLowest));
    const V rounded = clamped * kLog2E + kRounder;
    const V twos = rounded - kRounder;
    const V sum = taylor_series<kDegree>(clamped - twos * kLn2High - twos * kLn2Low);
    const Bits bits = __builtin_bit_cast(Bits, sum) + (__builtin_bit_cast(Bits, rounded) << kMantissaBits);
    return cast<Real, Lanes>(x > kLowest ? __builtin_bit_cast(V, bits) : V{});
}

template <class Number>
struct MaxPlus {
    using Real = Number;
    static constexpr std::size_t kLanes = kVectorBytes / sizeof(Real);
    static constexpr Real kZero = -static_cast<Real>(__builtin_inf());

    static auto times(auto a, auto b) {
#ifdef __AVX512F__
        // AMD's Zen 4 adds in the same units that take maxima. A fused multiply by one, which is hidden from the
        // compiler, gives the same sum in other units and nearly doubles the rate.
        return a * in_register(decltype(a){} + 1) + b;
#else
        return a + b;
#endif
    }

    static auto plus(auto a, auto b) { return larger(a, b); }

    template <std::size_t Lanes>
    static Vector<Real, Lanes> from_log(Vector<double, Lanes> x) {
        if constexpr (sizeof(Real) < sizeof(double)) {
            // Clamp finite scores, so that none overflows to -inf as a float and becomes forbidden.
            constexpr double kLowest = -1e30;
            x = x > -__builtin_inf() ? larger(x, broadcast<Lanes>(kLowest)) : x;
        }
        return cast<Real, Lanes>(x);
    }
};

template <class Number>
struct SumProduct {
    using Real = Number;
    static constexpr std::size_t kLanes = kVectorBytes / sizeof(Real);
    static constexpr Real kZero = 0;

    static auto times(auto a, auto b) { return a * b; }
    static auto plus(auto a, auto b) { return a + b; }
    static auto share(auto part, double whole) { return part * (1 / whole); }

    template <std::size_t Lanes>
    static Vector<Real, Lanes> from_log(Vector<double, Lanes> x) {
        return exponential<Real, Lanes>(x);
    }
};

struct LogSumExp {
    using Real = double;
    static constexpr std::size_t kLanes = 1;
    static constexpr Real kZero = -__builtin_inf();

    static double times(double a, double b) { return a + b; }

    static double plus(double a, double b) {
        constexpr double kNegligible = -40;
        const double high = larger(a, b), gap = (a > b ? b : a) - high;
        return gap > kNegligible ? high + __builtin_log1p(__builtin_exp(gap)) : high;
    }

    static double share(double part, double whole) { return __builtin_exp(part - whole); }

    template <std::size_t Lanes>
    static double from_log(double x) {
        return x;
    }
};

}  // namespace
}  // namespace sentrack
