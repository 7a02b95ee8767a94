#include <algorithm>

#include "arithmetic.hpp"
#include "decoders.hpp"
#include "denormals.hpp"
#include "forward_pass.hpp"

namespace sentrack {
namespace {

// Within this distance of a frame's best, single precision resolves scores to about 1e-5.
constexpr double kDeepest = -200;

// Recovers the best path from the forward scores. No back-pointers are stored: each predecessor is recomputed by
// maximising along one axis at a time.
template <class Arithmetic>
class Backtrace {
public:
    using Real = typename Arithmetic::Real;

    Backtrace(const Context& context, const Layout& layout)
        : context_(context), layout_(layout), edges_(layout.axes.size()), slots_(layout.axes.size()) {
        for (const std::size_t stride : layout.strides) {
            best_.emplace_back(stride);
        }
    }

    [[nodiscard]] std::size_t slot(std::size_t place) const { return slots_[place]; }

    // Steps back to the current node's best predecessor, given the previous frame's scores, and returns its index.
    std::size_t retreat(std::size_t step, const Real* before) {
        const std::size_t axes = layout_.axes.size();
        for (std::size_t place = 0; place < axes; ++place) {
            list_edges(step, place);
            if (place + 1 < axes) {
                reduce(place, place == 0 ? before : best_[place - 1].data());
            }
        }
        std::size_t node = 0;
        for (std::size_t place = axes; place-- > 0;) {
            const Real* scores = (place == 0 ? before : best_[place - 1].data()) + node;
            const Edges& edges = edges_[place];
            Real best = Arithmetic::kZero;
            for (std::size_t index = 0; index < edges.sources.size(); ++index) {
                const Real score = scores[edges.sources[index] * layout_.strides[place]] + edges.weights[index];
                if (score > best) {
                    best = score;
                    slots_[place] = edges.sources[index];
                }
            }
            node += slots_[place] * layout_.strides[place];
        }
        return node;
    }

private:
    struct Edges {
        std::vector<std::uint32_t> sources;
        std::vector<Real> weights;
    };

    void list_edges(std::size_t step, std::size_t place) {
        Edges& edges = edges_[place];
        layout_.axes[place]->prefetch_after(step, Direction::backward);
        edges.sources.clear();
        logs_.clear();
        for (std::uint32_t from = 0; from < layout_.axes[place]->size(); ++from) {
            if (const double score = layout_.axes[place]->edge(step, from, slots_[place]); score > kForbidden) {
                edges.sources.push_back(from);
                logs_.push_back(score);
            }
        }
        edges.weights.resize(logs_.size());
        convert<Arithmetic>(context_.kernels, logs_.data(), logs_.size(), edges.weights.data());
    }

    void reduce(std::size_t place, const Real* scores) {
        constexpr std::size_t kTaskColumns = 2048, kWorkOfAColdRead = 8;
        const Edges& edges = edges_[place];
        const std::size_t stride = layout_.strides[place];
        const std::uint32_t starts[] = {0, static_cast<std::uint32_t>(edges.sources.size())};
        const std::size_t work = std::min(stride, kTaskColumns) * edges.sources.size() * kWorkOfAColdRead;
        context_.team.run(divided_up(stride, kTaskColumns), work, [&](std::size_t task, std::size_t /*thread*/) {
            const std::size_t column = task * kTaskColumns;
            (context_.kernels.*Arithmetic::kKernels)
                .multiply_sparse({.starts = starts,
                                  .sources = edges.sources.data(),
                                  .weights = edges.weights.data(),
                                  .vectors = scores + column,
                                  .out = best_[place].data() + column,
                                  .stride = stride,
                                  .out_stride = stride,
                                  .rows = 1,
                                  .columns = std::min(kTaskColumns, stride - column),
                                  .batches = 1});
        });
    }

    const Context& context_;
    const Layout& layout_;
    std::vector<Edges> edges_;
    std::vector<Buffer<Real>> best_;
    std::vector<std::size_t> slots_;
    std::vector<double> logs_;
};

// Returns nullopt if the pass does not fit in memory or, in single precision, if the path falls so far below a frame's
// best score that rounding may have changed it.
template <class Arithmetic>
std::optional<Route> decode_in(const Context& context, const Part& part) {
    if (!ForwardPass<Arithmetic>::fits(context, part)) {
        return std::nullopt;
    }
    [[maybe_unused]] const FlushedDenormals flushed;
    ForwardPass<Arithmetic> forward(context, part);
    if (forward.total() == kForbidden) {
        return Route{};
    }
    const std::size_t frames = context.model.frames();
    const Layout& layout = forward.grid().layout();
    Backtrace<Arithmetic> backtrace(context, layout);
    Route route{.slots = std::vector<std::uint32_t>(part.axes.size() * frames)};
    double depth = forward.peak(frames);
    for (std::size_t frame = frames; frame-- > 0;) {
        const auto* scores = forward.at(frame);
        depth = std::min<double>(depth, scores[backtrace.retreat(frame + 1, scores)]);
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
    std::optional<Route> route;
    if (precision == Precision::automatic) {
        route = decode_in<MaxSingle>(context, part);
    }
    return route ? route : decode_in<MaxDouble>(context, part);
}

}  // namespace sentrack
