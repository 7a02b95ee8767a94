// The memory layout of a part's nodes in a dense grid, and the alignment of factors with the grid's rows. A "place" is
// an axis's position in the layout's order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model.hpp"

namespace sentrack {

// Adjacent axes whose edges form one matrix. Most hold one axis, but a few small, sparse words are cheaper to apply as
// their Kronecker product than in a pass each.
struct Joint {
    std::size_t first, last;  // places of axes
    std::size_t size, stride;
};

// Adjacent joints whose edges are applied in one pass over memory. The pass views the grid as (batches, height,
// stride), where height is the product of their sizes. A task is `group` whole batches, or a strip of `width` columns
// of one batch.
struct Stage {
    // A task of several axes has no more nodes than this, so that it stays in the cache.
    static constexpr std::size_t kTileNodes = 8192;
    // A task has about this many nodes, where the axes allow.
    static constexpr std::size_t kTaskNodes = 3072;

    struct Piece {
        std::size_t start, batches, columns;
    };

    [[nodiscard]] Piece piece(std::size_t task) const {
        const std::size_t batch = (strips > 1 ? task / strips : task) * group,
                          column = strips > 1 ? task % strips * width : 0;
        return {.start = batch * height * stride + column,
                .batches = std::min(group, batches - batch),
                .columns = std::min(width, stride - column)};
    }

    std::size_t first, last;  // indices of joints
    std::size_t batches, height, stride;
    std::size_t group, width, strips, tasks;
};

// The order and strides of a grid's axes, row-major. A row runs along the last axis, which is chosen to vectorise well.
struct Layout {
    // Unless `may_join` is set, each axis has a joint of its own, whose index is its place.
    Layout(const Part& part, bool may_join);

    [[nodiscard]] std::size_t columns() const { return axes.back()->size(); }
    [[nodiscard]] std::size_t rows() const { return size / columns(); }
    [[nodiscard]] std::size_t place_of(const Axis* axis) const;
    // Groups the joints first..last, in order, into as few stages as fit the cache.
    [[nodiscard]] std::vector<Stage> stages(std::size_t first, std::size_t last) const;

    std::vector<const Axis*> axes;
    std::vector<std::size_t> strides;
    std::vector<Joint> joints;
    std::size_t size = 1;
};

// Maps a factor's entries in one frame to a compact table in the order of a layout's axes. Except on the last axis,
// states that map to the same row of a term share one entry. Runs along the last axis are padded to whole vectors, of
// at most `lanes` numbers.
class Stencil {
public:
    Stencil(const Model& model, const Layout& layout, const Factor& factor, std::size_t lanes);

    [[nodiscard]] const Factor& factor() const { return *factor_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    // Whether the factor depends on the last axis, and so has a value for each column.
    [[nodiscard]] bool varies() const { return varies_; }
    [[nodiscard]] const std::uint32_t* row_offsets() const { return row_offsets_.data(); }

    // Calls visit(index in the compact table, offset in the factor's frame) for each entry. Where a run of entries is
    // adjacent in both, it calls visit_run(index, offset, length) for them instead. An entry with no offset, whose
    // score is always 0, is left out.
    template <class Visit, class VisitRun>
    void for_each(std::size_t frame, const Visit& visit, const VisitRun& visit_run) {
        if (is_moving_ || outer_.empty()) {
            locate(frame);
        }
        const std::ptrdiff_t* inner = inner_.data();
        const std::size_t length = inner_.size();
        for (std::size_t row = 0, entry = 0; row < outer_.size(); ++row, entry += length + padding_) {
            const std::ptrdiff_t outer = outer_[row];
            if (outer >= 0 && is_adjacent_) {
                visit_run(entry, outer + inner[0], length);
            } else if (outer >= 0) {
#pragma GCC unroll 4
                for (std::size_t column = 0; column < length; ++column) {
                    if (inner[column] >= 0) {
                        visit(entry + column, outer + inner[column]);
                    }
                }
            }
        }
    }

    // The table's values before any entry is visited: a score of 0, and -inf in the padding.
    [[nodiscard]] std::vector<double> blank_scores() const;

private:
    struct Dimension {
        const Axis* axis;
        const Factor::Index* index;
        std::vector<std::size_t> slots;  // one for each distinct entry
    };

    void locate(std::size_t frame);

    const Model* model_;
    const Factor* factor_;
    std::vector<Dimension> dimensions_;
    std::size_t size_ = 1, padding_ = 0;
    bool varies_ = false, is_moving_ = false, is_adjacent_ = false;
    std::vector<std::uint32_t> row_offsets_;
    std::vector<std::ptrdiff_t> outer_, inner_;
};

// How many chunks a sum over a grid is cut into, if each has its own table of `entries` partial sums. Threads take
// whole chunks, so that the order of the additions does not depend on them.
std::size_t chunks_of(std::size_t nodes, std::size_t entries);

// An estimate of the nanoseconds that a dense single-precision step through the part takes.
double dense_cost(const Part& part);

// Whether a size x size matrix with `edges` allowed entries is faster to apply in sparse form, by vectors of `lanes`
// numbers.
bool is_sparse(std::size_t edges, std::size_t size, bool is_last_axis, std::size_t lanes);

}  // namespace sentrack
