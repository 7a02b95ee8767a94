// The most that any node can still score, from a relaxation that is solved exactly.
//
// A part is covered by small groups of axes: those of each word, in effect. Each factor goes to one group,
// and an axis's edges are shared equally among the groups that have it. A path's score is then the sum of its
// scores in the groups, so the sum of the groups' own best completions bounds it. That sum is -inf wherever
// one word alone cannot be completed, and it is kept for the half-moved nodes within a step too.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "arithmetic.hpp"
#include "grid.hpp"

namespace sentrack {

// Each group has its axes in the part's order.
std::vector<Part> groups_of(const Model& model, const Part& part);

class Bound {
public:
    Bound(const Context& context, const Part& group, const std::vector<double>& shares, std::size_t budget);

    static double least_bytes(const Model& model, const Part& group);

    [[nodiscard]] const Part& group() const { return group_; }
    [[nodiscard]] const Layout& layout() const { return grid_.layout(); }

    // The best completion from each node of the group, once the first `moved` of its axes have taken `step`.
    // With all moved, it includes the factors of the frame entered. Read the steps in rising order.
    const double* table(std::size_t step, std::size_t moved);

private:
    void retreat(std::size_t step, const double* after, double* out);

    const Part& group_;
    std::size_t frames_;
    Grid<MaxDouble> grid_;
    Tape<double> tape_;
};

// One for each group, which must outlive them.
std::deque<Bound> bounds_of(const Context& context, const std::vector<Part>& groups);

}  // namespace sentrack
