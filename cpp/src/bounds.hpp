// Upper bounds on the score that a path can still gain from a node: the pruned decoder's admissible heuristic.
//
// A part is covered by small, overlapping groups of axes, roughly one for each word. Each factor belongs to one group,
// and an axis's edge scores are divided equally among the groups that contain it. A path's score is then the sum of its
// scores in the groups, so the sum of each group's best completion is an upper bound. The bound is -inf wherever one
// word alone cannot be completed. It is also stored partway through a step, when only some axes have moved.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "arithmetic.hpp"
#include "grid.hpp"
#include "tape.hpp"

namespace sentrack {

// Covers a part with groups. Each group lists its axes in the part's order.
std::vector<Part> groups_of(const Model& model, const Part& part);

// One group's best completion scores, from an exact backward Viterbi pass over that group alone.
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

// Makes a Bound for each group. The groups must outlive the bounds.
std::deque<Bound> bounds_of(const Context& context, const std::vector<Part>& groups);

}  // namespace sentrack
