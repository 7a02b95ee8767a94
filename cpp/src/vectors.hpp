// SIMD vectors, for kernels.cpp alone. Everything in it and in the headers that build on it has internal linkage, so
// that each instruction set keeps its own copy.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sentrack {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

#ifdef __AVX512F__
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif

template <class Real, std::size_t Lanes>
struct VectorOf {
    // With `using`, GCC drops the attribute from a dependent type.
    typedef Real Type __attribute__((vector_size(Lanes * sizeof(Real))));  // NOLINT(modernize-use-using)
};

template <class Real>
struct VectorOf<Real, 1> {
    using Type = Real;
};

template <class Real, std::size_t Lanes>
using Vector = typename VectorOf<Real, Lanes>::Type;

template <class V, class Real>
constexpr std::size_t kLanesOf = sizeof(V) / sizeof(Real);  // NOLINT(bugprone-sizeof-expression)

template <std::size_t Lanes, class Real>
Vector<Real, Lanes> load(const Real* from) {
    Vector<Real, Lanes> value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

template <class Real, class V>
void store(Real* to, V value) {
    __builtin_memcpy(to, &value, sizeof value);
}

// Returns a copy of a vector that the compiler knows nothing about, except that it is in a register. Without this, GCC
// loads a vector again for each use, and keeps in memory an accumulator that is later folded.
template <class V>
V in_register(V vector) {
#ifdef __AVX2__
    if constexpr (sizeof vector == kVectorBytes) {
        asm("" : "+v"(vector));
    }
#endif
    return vector;
}

// Fills a vector with one value. Subtracting 0 compiles to nothing, whereas adding 0 would have to turn -0 into +0.
template <std::size_t Lanes, class Real>
Vector<Real, Lanes> broadcast(Real value) {
    return value - Vector<Real, Lanes>{};
}

template <class V>
V larger(V a, V b) {
    return a > b ? a : b;
}

template <class V>
V smaller(V a, V b) {
    return a < b ? a : b;
}

template <class Real, std::size_t Lanes, class Operation>
Real fold(Vector<Real, Lanes> vector, Operation operation) {
    if constexpr (Lanes == 1) {
        return vector;
    } else {
        Real lanes[Lanes];
        store(lanes, in_register(vector));
        return fold<Real, Lanes / 2>(operation(load<Lanes / 2>(lanes), load<Lanes / 2>(lanes + Lanes / 2)), operation);
    }
}

template <class To, std::size_t Lanes, class From>
Vector<To, Lanes> cast(From vector) {
    if constexpr (Lanes == 1) {
        return static_cast<To>(vector);
    } else {
        return __builtin_convertvector(vector, Vector<To, Lanes>);
    }
}

// Covers first..last with calls of body<Lanes>(start, end): full-width vectors, then narrower ones for the rest.
template <std::size_t Lanes, class Body>
void in_vectors(std::size_t first, std::size_t last, const Body& body) {
    const std::size_t split = last - (last - first) % Lanes;
    if (first < split) {
        body.template operator()<Lanes>(first, split);
    }
    if constexpr (Lanes > 1) {
        if (split < last) {
            in_vectors<Lanes / 2>(split, last, body);
        }
    }
}

// Vectors that lie wholly within a row.
template <std::size_t Lanes>
struct Within {
    static constexpr std::size_t kLanes = Lanes;
    static constexpr bool kOverhangs = false;

    void write(auto* to, auto vector) const { store(to, vector); }
    [[nodiscard]] auto without_overhang(auto vector, auto /*filling*/) const { return vector; }
};

// Vectors that each hold a whole row and overhang into the next, so that a row of 12 numbers takes one instruction of
// 16 lanes. This is faster than masks, where there are any. The rows must be adjacent and be written in order, so that
// each overwrites the overhang of the one before. The last row goes to `spare` instead.
template <class Real, std::size_t Lanes>
struct Overhanging {
    static constexpr std::size_t kLanes = Lanes;
    static constexpr bool kOverhangs = true;

    void write(Real* to, Vector<Real, Lanes> vector) const { store(to == last_row ? spare : to, vector); }

    [[nodiscard]] Vector<Real, Lanes> without_overhang(Vector<Real, Lanes> vector, Real filling) const {
        constexpr Real kPlaces[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        return load<Lanes>(kPlaces) < static_cast<Real>(columns) ? vector : broadcast<Lanes>(filling);
    }

    std::size_t columns;
    const Real* last_row;
    Real* spare;
};

// If `rows` adjacent rows of `columns` numbers are best taken by overhanging vectors, calls body(Overhanging) and
// returns true. `out` is where the body writes them.
template <std::size_t Lanes, class Real, class Body>
bool with_overhang(std::size_t rows, std::size_t columns, Real* out, const Body& body) {
    if constexpr (Lanes < 4) {
        return false;
    } else {
        if (columns <= Lanes / 2 || columns > Lanes) {
            return columns < Lanes && with_overhang<Lanes / 2>(rows, columns, out, body);
        }
        Real spare[Lanes]{};
        Real* last_row = out + (rows - 1) * columns;
        body(Overhanging<Real, Lanes>{.columns = columns, .last_row = last_row, .spare = spare});
        __builtin_memcpy(last_row, spare, columns * sizeof(Real));
        return true;
    }
}

}  // namespace
}  // namespace sentrack
