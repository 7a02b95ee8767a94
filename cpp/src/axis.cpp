#include <algorithm>

#include "model.hpp"

namespace sentrack {

Axis::Axis(std::size_t variable, const Tracker& tracker, std::span<const double> unary)
    : variable_(variable), frames_(tracker.detection.shape[0]), tracker_(&tracker) {
    const std::size_t boxes = tracker.detection.shape[1];
    for (std::size_t frame = 0; frame < frames_; ++frame) {
        const auto allowed =
            std::ranges::count_if(unary.subspan(frame * boxes, boxes), [](double x) { return x > kForbidden; });
        size_ = std::max(size_, static_cast<std::size_t>(allowed));
    }
    if (size_ == boxes) {
        unary_.assign(unary.begin(), unary.end());
        return;
    }
    members_.resize(frames_ * size_);
    unary_.assign(frames_ * size_, kForbidden);
    for (std::size_t frame = 0; frame < frames_; ++frame) {
        std::size_t slot = frame * size_;
        for (std::size_t box = 0; box < boxes; ++box) {
            if (unary[frame * boxes + box] > kForbidden) {
                members_[slot] = static_cast<std::uint32_t>(box);
                unary_[slot++] = unary[frame * boxes + box];
            }
        }
        for (; slot < (frame + 1) * size_; ++slot) {
            members_[slot] = members_[frame * size_];
        }
    }
}

Axis::Axis(std::size_t variable, const Word& word, std::size_t frames)
    : variable_(variable), frames_(frames), size_(word.initial.size()), word_(&word), successors_(size_) {
    for (std::size_t from = 0; from < size_; ++from) {
        for (std::size_t to = 0; to < size_; ++to) {
            if (word.transition.data[from * size_ + to] > kForbidden) {
                successors_[from].push_back(static_cast<std::uint32_t>(to));
            }
        }
    }
}

double Axis::edge(std::size_t step, std::size_t from, std::size_t to) const {
    if ((step == 0 && from > 0) || (step == frames_ && to > 0)) {
        return kForbidden;
    }
    if (step == 0) {
        return is_word() ? word_->initial.data[to] : unary_[to];
    }
    if (step == frames_) {
        return is_word() ? word_->final.data[from] : 0;
    }
    return is_word() ? word_->transition.data[from * size_ + to]
                     : coherence_row(step, from)[member(step, to)] + unary_[step * size_ + to];
}

void Axis::edges(std::size_t step, double* out) const {
    const std::size_t size = size_;
    const bool is_contiguous = !is_word() && step > 0 && step < frames_ && members_.empty();
    for (std::size_t from = 0; from < size; ++from, out += size) {
        if (is_contiguous) {
            const double* row = coherence_row(step, from);
            const double* unary = &unary_[step * size];
            for (std::size_t to = 0; to < size; ++to) {
                out[to] = row[to] + unary[to];
            }
        } else {
            std::fill_n(out, size, kForbidden);
            successors(step, from, [&](std::size_t to, double score) { out[to] = score; });
        }
    }
}

void Axis::prefetch_after(std::size_t step, Direction direction) const {
    if (!is_word() && !is_packed()) {
        sentrack::prefetch_after(step - 1, direction, tracker_->coherence.data, frames_ - 1, size_ * size_);
        sentrack::prefetch_after(step, direction, unary_.data(), frames_, size_);
    }
}

std::size_t Axis::typical_edges() const {
    std::size_t count = 0;
    for (std::size_t from = 0; from < size_; ++from) {
        successors(frames_ / 2, from, [&](std::size_t /*to*/, double /*score*/) { ++count; });
    }
    return count;
}

void joint_edges(std::span<const Axis* const> axes, std::size_t step, double* out) {
    if (axes.size() == 1) {
        axes[0]->edges(step, out);
        return;
    }
    std::size_t size = 1;
    for (const Axis* axis : axes) {
        size *= axis->size();
    }
    std::fill_n(out, size * size, 0);
    std::size_t stride = size;
    for (const Axis* axis : axes) {
        stride /= axis->size();
        for (std::size_t edge = 0; edge < size * size; ++edge) {
            out[edge] += axis->edge(step, edge / size / stride % axis->size(), edge % size / stride % axis->size());
        }
    }
}

}  // namespace sentrack
