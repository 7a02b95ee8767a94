#include <algorithm>

#include "arithmetic.hpp"
#include "backtrace.hpp"
#include "decoders.hpp"
#include "denormals.hpp"
#include "forward_pass.hpp"

namespace sentrack {
namespace {

// Within this distance of a frame's best, single precision resolves scores to about 1e-5.
constexpr double kDeepest = -200;

// Returns nullopt if the pass does not fit in memory or, in single precision, if the path falls so far below a frame's
// best score that rounding may have changed it.
template <class Arithmetic>
std::optional<Route> decode_in(const Context& context, const Part& part) {
    if (!ForwardPass<Arithmetic>::fits(context, part)) {
        return std::nullopt;
    }
    ForwardPass<Arithmetic> forward(context, part);
    if (forward.total() == kForbidden) {
        return Route{};
    }
    const std::size_t frames = context.model.frames();
    const Layout& layout = forward.grid().layout();
    Backtrace<Arithmetic> backtrace(context, layout, forward.last_stage());
    Route route{.slots = std::vector<std::uint32_t>(part.axes.size() * frames)};
    double depth = forward.peak(frames);
    for (std::size_t frame = frames; frame-- > 0;) {
        const auto* scores = forward.at(frame);
        depth = std::min<double>(depth, scores[backtrace.retreat(frame + 1, scores, forward.task_peaks(frame))]);
        if (Arithmetic::kCentred && depth < kDeepest) {
            return std::nullopt;
        }
        for (std::size_t index = 0; index < part.axes.size(); ++index) {
            route.slots[index * frames + frame] =
                static_cast<std::uint32_t>(backtrace.slot(layout.place_of(part.axes[index])));
        }
    }
    return route;
}

}  // namespace

bool fits_dense(const Context& context, const Part& part) { return ForwardPass<MaxSingle>::fits(context, part); }

std::optional<Route> decode_dense(const Context& context, const Part& part, Precision precision) {
    [[maybe_unused]] const FlushedDenormals flushed;
    return context.team.standing_by(part.nodes(), context.model.frames(), [&] {
        std::optional<Route> route;
        if (precision == Precision::automatic) {
            route = decode_in<MaxSingle>(context, part);
        }
        return route ? route : decode_in<MaxDouble>(context, part);
    });
}

}  // namespace sentrack
