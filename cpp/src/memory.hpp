// Allocation and prefetching for the dense passes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "kernels.hpp"

namespace sentrack {

inline constexpr std::size_t kCacheLine = 64;

constexpr std::size_t divided_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

// Page faults on fresh memory can take longer than all the arithmetic, so large arrays ask for huge pages.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
        madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
#endif
}

inline std::vector<double> zeros(std::size_t count) {
    std::vector<double> values;
    values.reserve(count);
    prefer_huge_pages(values.data(), count * sizeof(double));
    values.resize(count);
    return values;
}

// An uninitialised array, aligned to a cache line, with room after it for the kernels to overhang.
template <class Real>
class Buffer {
public:
    explicit Buffer(std::size_t count) : memory_(new std::byte[count * sizeof(Real) + kCacheLine + kOverhangBytes]) {
        void* start = memory_.get();
        std::size_t room = count * sizeof(Real) + kCacheLine;
        data_ = static_cast<Real*>(std::align(kCacheLine, count * sizeof(Real), start, room));
        prefer_huge_pages(start, room);
    }

    [[nodiscard]] Real* data() const { return data_; }

private:
    std::unique_ptr<std::byte[]> memory_;
    Real* data_;
};

enum class Direction : std::uint8_t { forward, backward };

// Starts to fetch the frame of a (frames, size) table that a pass will soon reach. The processor does not foresee these
// reads, since much else is read between them. A frame too large to stay in the cache is left alone.
template <class Real>
void prefetch_after(std::size_t frame, Direction direction, const Real* table, std::size_t frames, std::size_t size) {
    constexpr std::size_t kFramesAhead = 2, kMostBytes = 16384;
    const std::size_t soon = direction == Direction::forward ? frame + kFramesAhead : frame - kFramesAhead;
    if (soon < frames && size * sizeof(Real) <= kMostBytes) {
        for (std::size_t index = 0; index < size; index += kCacheLine / sizeof(Real)) {
            __builtin_prefetch(table + soon * size + index, 0, 2);
            asm volatile("");  // Otherwise GCC sees no effect in the function, and drops its calls.
        }
    }
}

}  // namespace sentrack
