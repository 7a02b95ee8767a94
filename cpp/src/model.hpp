// A lattice simplified to a factor graph, which is what the algorithms work on.
//
// Each tracker or word is a variable, with an Axis of its possible values, called slots. A node is one slot of every
// axis. Factors are the per-frame scores that depend on variables, and a Part is a connected component.
//
// A model takes T + 1 steps. It starts at node 0, step t leads into frame t, and step T leads back to node 0.
// A word's initial and final scores are thus the edges of the first and the last step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "memory.hpp"
#include "sentrack/lattice.hpp"

namespace sentrack {

inline constexpr double kForbidden = -std::numeric_limits<double>::infinity();

// The slots of one variable, and the edge scores between them. A word's slots are its states. A tracker's are the boxes
// that its unary scores do not forbid, packed into the first slots of each frame.
class Axis {
public:
    // `unary` is the (T, J) sum of all the scores that depend on this tracker alone.
    Axis(std::size_t variable, const Tracker& tracker, std::span<const double> unary);
    Axis(std::size_t variable, const Word& word, std::size_t frames);

    // The variable's index, counting the lattice's trackers and then its words.
    [[nodiscard]] std::size_t variable() const { return variable_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool is_word() const { return word_ != nullptr; }
    // Whether some boxes are left out, so that a slot's box depends on the frame.
    [[nodiscard]] bool is_packed() const { return !members_.empty(); }

    // The box or state that a slot stands for. A frame's spare slots repeat its first, and no edge enters
    // them.
    [[nodiscard]] std::size_t member(std::size_t frame, std::size_t slot) const {
        return members_.empty() ? slot : members_[frame * size_ + slot];
    }

    // Whether a step's edges are a word's transition matrix, which is the same between any two frames.
    [[nodiscard]] bool is_steady(std::size_t step) const { return is_word() && step > 0 && step < frames_; }

    [[nodiscard]] double edge(std::size_t step, std::size_t from, std::size_t to) const;

    // Writes the step's (size, size) edges as [from, to].
    void edges(std::size_t step, double* out) const;

    // Starts to fetch the scores of a step that soon follows this one.
    void prefetch_after(std::size_t step, Direction direction) const;

    // Calls visit(to, score) for each edge out of the slot `from` whose score is not -inf.
    template <class Visit>
    void successors(std::size_t step, std::size_t from, const Visit& visit) const {
        if (is_steady(step)) {
            for (const std::uint32_t to : successors_[from]) {
                visit(to, word_->transition.data[from * size_ + to]);
            }
            return;
        }
        const bool is_inner = step > 0 && step < frames_;
        const double* row = is_inner ? coherence_row(step, from) : nullptr;
        for (std::size_t to = 0; to < size_; ++to) {
            const double score = is_inner ? row[member(step, to)] + unary_[step * size_ + to] : edge(step, from, to);
            if (score > kForbidden) {
                visit(to, score);
            }
        }
    }

    // The number of edges that are not forbidden, in a step in the middle of the clip.
    [[nodiscard]] std::size_t typical_edges() const;

private:
    [[nodiscard]] const double* coherence_row(std::size_t step, std::size_t from) const {
        const std::size_t boxes = tracker_->detection.shape[1];
        return tracker_->coherence.data + ((step - 1) * boxes + member(step - 1, from)) * boxes;
    }

    std::size_t variable_, frames_, size_ = 1;
    const Tracker* tracker_ = nullptr;
    const Word* word_ = nullptr;
    std::vector<std::uint32_t> members_;
    std::vector<double> unary_;
    std::vector<std::vector<std::uint32_t>> successors_;
};

// Writes a step's edges between tuples of the axes' slots as [from, to]. The last axis varies fastest in a tuple's
// index.
void joint_edges(std::span<const Axis* const> axes, std::size_t step, double* out);

// A word's output or a term, as a table that the lattice's variables index.
struct Factor {
    // The offset for a term's row of -1. It makes any sum of offsets negative, which `at` reads as a score of 0.
    static constexpr std::ptrdiff_t kNowhere = -(std::ptrdiff_t{1} << 48);

    struct Index {
        std::size_t variable;
        std::vector<std::ptrdiff_t> offsets;  // for each box or state
    };

    const double* data;
    std::size_t frame_size;
    std::vector<Index> indices;  // one for each variable
    std::size_t source;          // its index, counting the lattice's words and then its terms

    [[nodiscard]] double at(std::size_t frame, std::ptrdiff_t offset) const {
        return offset < 0 ? 0 : data[frame * frame_size + static_cast<std::size_t>(offset)];
    }
};

// Makes a factor for each word's output, and then one for each term.
std::vector<Factor> factors_of(const Lattice& lattice);

// A subproblem: axes of more than one slot, and the factors over them.
struct Part {
    std::vector<const Axis*> axes;
    std::vector<const Factor*> factors;

    [[nodiscard]] double nodes() const;
};

class Model {
public:
    // The lattice must be valid, give each tracker a box and each word a state, and outlive the model.
    explicit Model(const Lattice& lattice);
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;

    [[nodiscard]] std::size_t frames() const { return frames_; }
    [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }  // one for each variable
    [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }
    // No factor spans two parts, so each has its own best path and its own sum.
    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    // The total score of the single-slot axes and of the factors over only those, which every path shares.
    [[nodiscard]] double constant() const { return constant_; }

    // The axes of a factor that have more than one slot.
    [[nodiscard]] std::vector<const Axis*> scope(const Factor& factor) const;
    // The offset that a factor's single-slot axes contribute in a frame.
    [[nodiscard]] std::ptrdiff_t fixed_offset(const Factor& factor, std::size_t frame) const;

    // Throws an InputError saying that the part needs more than `limit` bytes.
    [[noreturn]] void refuse(const Part& part, std::size_t limit) const;

private:
    // Splits the axes into connected parts, and sums the constant score.
    void divide(const std::vector<const Factor*>& factors);

    std::size_t frames_;
    std::vector<Axis> axes_;
    std::vector<Factor> factors_;
    std::vector<Part> parts_;
    double constant_ = 0;
};

// Whether a tracker has no box or a word no state, so that no path exists.
bool has_empty_axis(const Lattice& lattice);

}  // namespace sentrack
