#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>

namespace sentrack {

enum class Method : std::uint8_t { automatic, dense, pruned };

// Whether the dense passes may use single precision where it is safe, or must use double.
enum class Precision : std::uint8_t { automatic, full };

// Only `beam` can change a result's score by more than rounding, and `threads` changes nothing at all.
struct Options {
    int threads = 1;
    // Bytes of working memory for one lattice.
    std::size_t memory_limit = 2'000'000'000;
    // The most nodes that Viterbi keeps alive, or 0 for as many as the true optimum needs.
    std::size_t beam = 0;
    Method method = Method::automatic;
    Precision precision = Precision::automatic;
    // One of `kernel_names()`, or empty for the fastest.
    std::string kernel;
    // Polled on the caller's thread about twenty times a second. If it returns true, the call throws Interrupted.
    std::function<bool()> interrupted;
};

struct Interrupted : std::exception {
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace sentrack
