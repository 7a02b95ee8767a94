#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace sentrack {

// While one of these lives, this thread rounds to 0 any result too small for a normal number. Intel's processors take
// a hundred cycles over each such number, and scaled sums allow for their loss.
class FlushedDenormals {
public:
#ifdef __SSE2__
    FlushedDenormals() { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
    ~FlushedDenormals() { _MM_SET_FLUSH_ZERO_MODE(mode_); }
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;

private:
    unsigned mode_ = _MM_GET_FLUSH_ZERO_MODE();
#endif
};

}  // namespace sentrack
