#include "layout.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "memory.hpp"

namespace sentrack {
namespace {

// Ranks an axis as a candidate for the last, vectorised one. In order, it prefers: at least 4 slots; a tracker, whose
// edges are denser than a word's; up to 8 slots; use by the most factors, which saves broadcasting their values; and
// size.
auto fitness_for_rows(const Part& part, const Axis* axis) {
    constexpr std::size_t kShortestUseful = 4, kLongEnough = 8;
    const auto factors = std::ranges::count_if(part.factors, [&](const Factor* factor) {
        return std::ranges::count(factor->indices, axis->variable(), &Factor::Index::variable) > 0;
    });
    return std::tuple(std::min(axis->size(), kShortestUseful), !axis->is_word(), std::min(axis->size(), kLongEnough),
                      factors, axis->size());
}

std::vector<const Axis*> ordered(const Part& part) {
    std::vector<const Axis*> axes = part.axes;
    std::ranges::stable_sort(axes, {}, [&](const Axis* axis) { return fitness_for_rows(part, axis); });
    return axes;
}

}  // namespace

Layout::Layout(const Part& part, bool may_join) : axes(ordered(part)), strides(axes.size()) {
    for (std::size_t place = axes.size(); place-- > 0;) {
        strides[place] = size;
        size *= axes[place]->size();
    }
    // A pass over the grid costs about as much as this many edges for each node.
    constexpr double kPassEdges = 2;
    constexpr std::size_t kMostJointStates = 32;
    double joint_edges = 0;  // for each state
    for (std::size_t place = 0; place < axes.size(); ++place) {
        const Axis& axis = *axes[place];
        const double edges =
            axis.is_word() ? static_cast<double>(axis.typical_edges()) / static_cast<double>(axis.size()) : 0;
        const bool follows_word =
            may_join && place > 0 && place + 1 < axes.size() && axis.is_word() && axes[place - 1]->is_word();
        if (follows_word && joints.back().size * axis.size() <= kMostJointStates &&
            joint_edges * edges <= joint_edges + edges + kPassEdges) {
            joints.back() = {.first = joints.back().first,
                             .last = place + 1,
                             .size = joints.back().size * axis.size(),
                             .stride = strides[place]};
            joint_edges *= edges;
        } else {
            joints.push_back({.first = place, .last = place + 1, .size = axis.size(), .stride = strides[place]});
            joint_edges = edges;
        }
    }
}

std::size_t Layout::place_of(const Axis* axis) const {
    return static_cast<std::size_t>(std::ranges::find(axes, axis) - axes.begin());
}

std::vector<Stage> Layout::stages(std::size_t first, std::size_t last) const {
    // Narrower strips would defeat the prefetcher, most of all on rows that another core wrote.
    constexpr std::size_t kNarrowest = 256, kTaskNodes = Stage::kTaskNodes;
    // A large grid comes from a shared cache or another core, so a stage that needs no tile takes wider strips of it.
    constexpr std::size_t kLargeGrid = 65536, kWidening = 4;
    std::vector<Stage> found;
    while (last > first) {
        const std::size_t stride = joints[last - 1].stride,
                          room = stride > kNarrowest ? Stage::kTileNodes / kNarrowest : kTaskNodes / stride;
        std::size_t begin = last - 1, height = joints[begin].size;
        while (begin > first && height * joints[begin - 1].size <= room) {
            height *= joints[--begin].size;
        }
        const std::size_t batches = size / (height * stride),
                          group = std::clamp<std::size_t>(kTaskNodes / (height * stride), 1, batches);
        const std::size_t widening = size > kLargeGrid && begin + 1 == last ? kWidening : 1;
        const std::size_t widest = std::max<std::size_t>(kTaskNodes / height / kNarrowest, 1) * kNarrowest * widening;
        const std::size_t width = group > 1 ? stride : std::min(widest, stride), strips = divided_up(stride, width);
        found.insert(found.begin(), {.first = begin,
                                     .last = last,
                                     .batches = batches,
                                     .height = height,
                                     .stride = stride,
                                     .group = group,
                                     .width = width,
                                     .strips = strips,
                                     .tasks = divided_up(batches, group) * strips});
        last = begin;
    }
    return found;
}

Stencil::Stencil(const Model& model, const Layout& layout, const Factor& factor, std::size_t lanes)
    : model_(&model), factor_(&factor), row_offsets_{0} {
    is_moving_ = std::ranges::any_of(
        factor.indices, [&](const Factor::Index& index) { return model.axes()[index.variable].is_packed(); });
    for (const Axis* axis : layout.axes) {
        const bool is_last = axis == layout.axes.back();
        const auto index = std::ranges::find(factor.indices, axis->variable(), &Factor::Index::variable);
        std::vector<std::size_t> entry_of(axis->size()), slots;
        for (std::size_t slot = 0; index != factor.indices.end() && slot < axis->size(); ++slot) {
            const auto is_same = [&](std::size_t other) { return index->offsets[other] == index->offsets[slot]; };
            const auto same = axis->is_word() && !is_last ? std::ranges::find_if(slots, is_same) : slots.end();
            entry_of[slot] = static_cast<std::size_t>(same - slots.begin());
            if (same == slots.end()) {
                slots.push_back(slot);
            }
        }
        if (is_last && !slots.empty()) {
            const std::size_t width = std::min(std::bit_ceil(slots.size()), lanes);
            padding_ = divided_up(slots.size(), width) * width - slots.size();
        }
        const std::size_t extent = std::max<std::size_t>(slots.size(), 1) + padding_,
                          spread = is_last ? 1 : axis->size();
        std::vector<std::uint32_t> offsets(row_offsets_.size() * spread);
        for (std::size_t row = 0; row < row_offsets_.size(); ++row) {
            for (std::size_t slot = 0; slot < spread; ++slot) {
                offsets[row * spread + slot] = static_cast<std::uint32_t>(row_offsets_[row] * extent + entry_of[slot]);
            }
        }
        row_offsets_ = std::move(offsets);
        size_ *= extent;
        if (!slots.empty()) {
            dimensions_.push_back({.axis = axis, .index = &*index, .slots = std::move(slots)});
            varies_ = is_last;
        }
    }
}

std::vector<double> Stencil::blank_scores() const {
    std::vector<double> scores(size_);
    const std::size_t length = dimensions_.back().slots.size();
    for (std::size_t start = length; start < size_; start += length + padding_) {
        std::fill_n(&scores[start], padding_, kForbidden);
    }
    return scores;
}

void Stencil::locate(std::size_t frame) {
    outer_.assign(1, model_->fixed_offset(*factor_, frame));
    for (const Dimension& dimension : dimensions_) {
        const std::size_t extent = dimension.slots.size();
        inner_.resize(extent);
        for (std::size_t entry = 0; entry < extent; ++entry) {
            inner_[entry] = dimension.index->offsets[dimension.axis->member(frame, dimension.slots[entry])];
        }
        if (&dimension == &dimensions_.back()) {
            break;
        }
        // The offsets are expanded in place from the back, so that each is read before it is overwritten.
        const std::size_t before = outer_.size();
        outer_.resize(before * extent);
        for (std::size_t row = before; row-- > 0;) {
            const std::ptrdiff_t start = outer_[row];
            for (std::size_t entry = 0; entry < extent; ++entry) {
                outer_[row * extent + entry] = start + inner_[entry];
            }
        }
    }
    constexpr std::size_t kShortestRun = 8;
    const auto is_apart = [](std::ptrdiff_t one, std::ptrdiff_t next) { return next != one + 1; };
    is_adjacent_ =
        inner_.size() >= kShortestRun && inner_[0] >= 0 && std::ranges::adjacent_find(inner_, is_apart) == inner_.end();
}

std::size_t chunks_of(std::size_t nodes, std::size_t entries) {
    constexpr std::size_t kFewestNodes = 8192, kNodesPerEntry = 16, kMostChunks = 32;
    return std::bit_floor(
        std::clamp<std::size_t>(nodes / std::max(kFewestNodes, kNodesPerEntry * entries), 1, kMostChunks));
}

bool is_sparse(std::size_t edges, std::size_t size, bool is_last_axis, std::size_t lanes) {
    // Along the last axis a sparse product takes one number at a time, and each result costs as much as two edges.
    return is_last_axis ? (edges + 2 * size) * lanes < size * size : size <= 3 || edges * 2 < size * size;
}

double dense_cost(const Part& part) {
    // Rough nanoseconds for a dense edge, a sparse edge, a pass over a node, a table entry and a call. Rows of fewer
    // than kFullRow columns cost proportionally more, since they do not fill a vector.
    constexpr double kEdge = 0.02, kSparseEdge = 0.06, kPass = 0.1, kEntry = 1, kCall = 40, kFullRow = 8;
    constexpr std::size_t kUsualLanes = 8;
    const std::vector<const Axis*> axes = ordered(part);
    const double narrowness = std::max(1.0, kFullRow / static_cast<double>(axes.back()->size()));
    double per_node = kPass * narrowness * static_cast<double>(part.factors.size()), fixed = 0;
    for (const Axis* axis : axes) {
        const std::size_t edges = axis->typical_edges();
        const auto size = static_cast<double>(axis->size());
        per_node += kPass + (is_sparse(edges, axis->size(), axis == axes.back(), kUsualLanes)
                                 ? kSparseEdge * static_cast<double>(edges) / size
                                 : kEdge * size * narrowness);
        fixed += kCall + (axis->is_word() ? 0 : kEntry * size * size);
    }
    for (const Factor* factor : part.factors) {
        fixed += kCall + kEntry * static_cast<double>(factor->frame_size);
    }
    return per_node * part.nodes() + fixed;
}

}  // namespace sentrack
