// Compiled once for each instruction set, with SENTRACK_KERNELS as the name of its table.
// No standard-library template may appear here: see kernels.hpp.
#include "kernels.hpp"

#include "product_kernels.hpp"
#include "row_kernels.hpp"
#include "sparse_kernels.hpp"

namespace sentrack {
namespace {

constexpr std::size_t kDoubles = kVectorBytes / sizeof(double);

// Folds term<Lanes>(index) over the indices below `count`. Several accumulators take turns, to hide the latency of the
// operation.
template <class Real, std::size_t Widest, class Term, class Operation>
Real reduce(std::size_t count, Real identity, const Term& term, const Operation& operation) {
    Real total = identity;
    in_vectors<Widest>(0, count, [&]<std::size_t Lanes>(std::size_t first, std::size_t last) {
        constexpr std::size_t kChains = 4;
        Vector<Real, Lanes> sums[kChains];
        for (auto& sum : sums) {
            sum = broadcast<Lanes>(identity);
        }
        std::size_t index = first;
        for (; Lanes == Widest && index + kChains * Lanes <= last; index += kChains * Lanes) {
            for (std::size_t chain = 0; chain < kChains; ++chain) {
                sums[chain] = operation(sums[chain], term.template operator()<Lanes>(index + chain * Lanes));
            }
        }
        for (; index < last; index += Lanes) {
            sums[0] = operation(sums[0], term.template operator()<Lanes>(index));
        }
        const auto all = operation(operation(sums[0], sums[1]), operation(sums[2], sums[3]));
        total = operation(total, fold<Real, Lanes>(all, operation));
    });
    return total;
}

template <class Ring, class Real = typename Ring::Real>
Real dot(const Real* a, const Real* b, std::size_t count) {
    return reduce<Real, Ring::kLanes>(
        count, Ring::kZero,
        [a, b]<std::size_t Lanes>(std::size_t index) {
            return Ring::times(load<Lanes>(a + index), load<Lanes>(b + index));
        },
        [](auto x, auto y) { return Ring::plus(x, y); });
}

template <class Ring, class Real = typename Ring::Real>
void add_shares(const Real* a, const Real* b, std::size_t count, double whole, double least, double mass, double* out) {
    in_vectors<Ring::kLanes == 1 ? 1 : kDoubles>(0, count, [=]<std::size_t Lanes>(std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; i += Lanes) {
            const auto part = cast<double, Lanes>(Ring::times(load<Lanes>(a + i), load<Lanes>(b + i)));
            const auto share = Ring::share(part, whole), before = load<Lanes>(out + i);
            store(out + i, share > least ? before + share * mass : before);
        }
    });
}

template <class Ring, class Real = typename Ring::Real>
void convert(const double* logs, std::size_t count, double shift, Real* out) {
    in_vectors<Ring::kLanes == 1 ? 1 : kDoubles>(0, count, [=]<std::size_t Lanes>(std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; i += Lanes) {
            store(out + i, Ring::template from_log<Lanes>(load<Lanes>(logs + i) - shift));
        }
    });
}

double largest(const double* values, std::size_t count) {
    return reduce<double, kDoubles>(
        count, -__builtin_inf(), [values]<std::size_t Lanes>(std::size_t index) { return load<Lanes>(values + index); },
        [](auto a, auto b) { return larger(a, b); });
}

bool all_at_most(const double* values, std::size_t count, double limit) {
    const auto is_stray = [=]<std::size_t Lanes>(std::size_t index) {
        return load<Lanes>(values + index) <= limit ? broadcast<Lanes>(0.0) : broadcast<Lanes>(1.0);
    };
    return reduce<double, kDoubles>(count, 0.0, is_stray, [](auto a, auto b) { return a + b; }) == 0;
}

double spin(std::size_t rounds) {
    constexpr std::size_t kLanes = MaxPlus<float>::kLanes, kChains = 12;
    Vector<float, kLanes> sums[kChains];
    for (std::size_t chain = 0; chain < kChains; ++chain) {
        sums[chain] = broadcast<kLanes>(static_cast<float>(chain + rounds));
    }
    const auto step = broadcast<kLanes>(-static_cast<float>(rounds)), floor = step + step;
    for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
        for (auto& sum : sums) {
            sum = larger(MaxPlus<float>::times(sum, step), floor);
        }
    }
    // Each accumulator ends at the floor value. Counting those that do stops the compiler from optimising the loop
    // away.
    double chains = 0;
    for (const auto& sum : sums) {
        chains += fold<float, kLanes>(sum / floor, [](auto a, auto b) { return a + b; });
    }
    return chains * static_cast<double>(rounds);
}

template <class Ring>
constexpr Kernels<typename Ring::Real> kMaxima{.lanes = Ring::kLanes,
                                               .multiply = multiply<Ring>,
                                               .multiply_sparse = multiply_sparse<Ring, false>,
                                               .combine = combine<Ring>,
                                               .convert = convert<Ring>,
                                               .multiply_with_flows = nullptr,
                                               .dot = nullptr,
                                               .add_shares = nullptr};

template <class Ring>
constexpr Kernels<typename Ring::Real> kSums{
    .lanes = Ring::kLanes,
    .multiply = multiply<Ring>,
    .multiply_sparse = multiply_sparse<Ring, false>,
    .combine = combine<Ring>,
    .convert = convert<Ring>,
    .multiply_with_flows = multiply_sparse<Ring, true>,
    .dot = dot<Ring>,
    .add_shares = add_shares<Ring>,
};

}  // namespace

constinit const InstructionSet SENTRACK_KERNELS{
    .max_single = kMaxima<MaxPlus<float>>,
    .sum_single = kSums<SumProduct<float>>,
    .max_double = kMaxima<MaxPlus<double>>,
    .sum_double = kSums<SumProduct<double>>,
    .log_sum = kSums<LogSumExp>,
    .largest = largest,
    .all_at_most = all_at_most,
    .spin = spin,
};

}  // namespace sentrack
