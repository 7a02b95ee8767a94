#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace sentrack {

// While one of these lives, this thread takes for 0 any number too small for full precision. Intel's processors spend
// over a hundred cycles on each such number, even in a lane that overhangs, and scaled sums allow for their loss.
class FlushedDenormals {
public:
#ifdef __x86_64__
    FlushedDenormals() { _mm_setcsr(control_ | kFlushResults | kFlushInputs); }
    ~FlushedDenormals() { _mm_setcsr(control_); }
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;

private:
    static constexpr unsigned kFlushResults = 0x8000, kFlushInputs = 0x40;

    unsigned control_ = _mm_getcsr();
#endif
};

}  // namespace sentrack
