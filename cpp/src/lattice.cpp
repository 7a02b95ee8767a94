#include "sentrack/lattice.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "kernel_choice.hpp"
#include "kernels.hpp"

namespace sentrack {
namespace {

using Shape = std::vector<std::size_t>;

// Far enough below the largest double that no sum of scores reaches it.
constexpr double kLargest = 1e100;

std::string spelt(const Shape& shape) {
    std::string text;
    for (const std::size_t extent : shape) {
        text += (text.empty() ? "" : ", ") + std::to_string(extent);
    }
    return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

void require_rank(const Array& array, std::size_t rank, const std::string& name, const char* layout) {
    if (array.shape.size() != rank) {
        throw InputError(name + " has the shape " + spelt(array.shape) + "; expected " + layout);
    }
}

void require(const Array& array, const Shape& shape, const std::string& name, const char* layout) {
    if (array.shape != shape) {
        throw InputError(name + " has the shape " + spelt(array.shape) + "; expected " + spelt(shape) + ", which is " +
                         layout);
    }
    if (choose_kernels("").all_at_most(array.data, array.size(), kLargest)) {
        return;
    }
    const double* bad = std::find_if(array.data, array.data + array.size(), [](double x) { return !(x <= kLargest); });
    Shape place(shape.size());
    auto rest = static_cast<std::size_t>(bad - array.data);
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        place[axis] = rest % shape[axis];
    }
    throw InputError(name + " is " + (*bad > 0 ? "above 1e100" : "NaN") + " at " + spelt(place) +
                     "; give log scores, with -inf for what is forbidden");
}

std::size_t checked(std::int64_t index, std::size_t count, const std::string& name, const std::string& kind) {
    if (index < 0 || std::cmp_greater_equal(index, count)) {
        throw InputError(name + " names " + kind + " " + std::to_string(index) + ", but there are " +
                         std::to_string(count) + ", counted from 0");
    }
    return static_cast<std::size_t>(index);
}

void append_boxes(Shape& shape, const Lattice& lattice, const std::vector<std::int64_t>& args,
                  const std::string& name) {
    for (const std::int64_t arg : args) {
        shape.push_back(lattice.trackers[checked(arg, lattice.trackers.size(), name, "tracker")].detection.shape[1]);
    }
}

void validate_tracker(const Tracker& tracker, std::size_t frames, const std::string& name) {
    require_rank(tracker.detection, 2, name + "'s detection", "(frames, boxes)");
    const std::size_t boxes = tracker.detection.shape[1];
    require(tracker.detection, {frames, boxes}, name + "'s detection", "(frames, boxes)");
    if (frames > 1 || tracker.coherence.size() > 0) {
        require(tracker.coherence, {frames - 1, boxes, boxes}, name + "'s coherence", "(frames - 1, boxes, boxes)");
    }
}

void validate_word(const Lattice& lattice, const Word& word, const std::string& name) {
    require_rank(word.initial, 1, name + "'s initial", "(states,)");
    const std::size_t states = word.initial.shape[0];
    require(word.initial, {states}, name + "'s initial", "(states,)");
    require(word.transition, {states, states}, name + "'s transition", "(states, states)");
    require(word.final, {states}, name + "'s final", "(states,)");
    Shape shape{lattice.frames(), states};
    append_boxes(shape, lattice, word.args, name);
    require(word.output, shape, name + "'s output", "(frames, states, boxes of each argument)");
}

void validate_term(const Lattice& lattice, const Term& term, const std::string& name) {
    constexpr const char* kLayout = "(frames, states or rows of each word, boxes of each argument)";
    require_rank(term.output, 1 + term.words.size() + term.args.size(), name + "'s output", kLayout);
    if (!term.rows.empty() && term.rows.size() != term.words.size()) {
        throw InputError(name + " has rows for " + std::to_string(term.rows.size()) +
                         " words; give them for each of its " + std::to_string(term.words.size()));
    }
    Shape shape{lattice.frames()};
    for (std::size_t i = 0; i < term.words.size(); ++i) {
        const std::size_t states =
            lattice.words[checked(term.words[i], lattice.words.size(), name, "word")].initial.size();
        shape.push_back(term.rows.empty() ? states : term.output.shape[1 + i]);
        if (term.rows.empty()) {
            continue;
        }
        if (term.rows[i].size() != states) {
            throw InputError(name + " has " + std::to_string(term.rows[i].size()) + " rows for a word of " +
                             std::to_string(states) + " states; give one for each state");
        }
        for (const std::int64_t row : term.rows[i]) {
            if (row != -1) {
                checked(row, shape.back(), name, "row");
            }
        }
    }
    append_boxes(shape, lattice, term.args, name);
    require(term.output, shape, name + "'s output", kLayout);
}

}  // namespace

std::size_t Array::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::size_t Lattice::frames() const {
    if (trackers.empty() && words.empty()) {
        return 0;
    }
    const Shape& shape = trackers.empty() ? words[0].output.shape : trackers[0].detection.shape;
    return shape.empty() ? 0 : shape[0];
}

void validate(const Lattice& lattice) {
    if (lattice.frames() == 0) {
        throw InputError("the lattice has no frames; give a tracker whose detection has the shape (frames, boxes)");
    }
    for (std::size_t i = 0; i < lattice.trackers.size(); ++i) {
        validate_tracker(lattice.trackers[i], lattice.frames(), "tracker " + std::to_string(i));
    }
    for (std::size_t i = 0; i < lattice.words.size(); ++i) {
        validate_word(lattice, lattice.words[i], "word " + std::to_string(i));
    }
    for (std::size_t i = 0; i < lattice.terms.size(); ++i) {
        validate_term(lattice, lattice.terms[i], "term " + std::to_string(i));
    }
}

}  // namespace sentrack
