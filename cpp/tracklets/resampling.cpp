#include "tracklets.hpp"

namespace sentrack::tracklets {
namespace {

// Seconds to either side of a step over which its sample is averaged.
constexpr double kSmoothing = 0.12;
// Seconds. If a box leaves a side of the picture and touches it again within this time, it counts as cut off
// throughout.
constexpr double kBriefly = 0.5;
// The acceleration that a real object may have, in its own sizes a second squared. For a person it is about gravity's.
constexpr float kAcceleration = 5;

float median(float a, float b, float c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }

// Applies a three-frame median filter to each side. It keeps steady motion, and removes an outlier of one frame.
void despike(std::vector<Box>& boxes) {
    if (boxes.size() < 3) {
        return;
    }
    const std::size_t last = boxes.size() - 1;
    Box previous = boxes[0];
    for (std::size_t index = 1; index < last; ++index) {
        const Box current = boxes[index];
        for (int side = 0; side < 4; ++side) {
            boxes[index][side] = median(previous[side], current[side], boxes[index + 1][side]);
        }
        previous = current;
    }
    // The first and last boxes have only one neighbour, so they use Tukey's end-point rule.
    for (int side = 0; side < 4; ++side) {
        boxes[0][side] = median(boxes[0][side], boxes[1][side], 3 * boxes[1][side] - 2 * boxes[2][side]);
        const float inner = boxes[last - 1][side];
        boxes[last][side] = median(boxes[last][side], inner, 3 * inner - 2 * boxes[last - 2][side]);
    }
}

// Where frames are far apart, a real turn or a quick start also shows in only one frame. So this gives each box back
// as much of what the median filter took as an acceleration can explain.
void restore_bends(std::vector<Box>& filtered, const std::vector<Box>& seen, const Sampled& sampled, Index begin) {
    const auto last = static_cast<Index>(seen.size()) - 1;
    for (Index index = 0; index <= last; ++index) {
        // The shorter of the two gaps counts, since a box that follows a miss deserves no more trust.
        const auto gap_to = [&](Index other) {
            return std::abs(sampled.time(begin + other) - sampled.time(begin + index));
        };
        const auto interval = static_cast<float>(std::min(gap_to(index > 0 ? index - 1 : std::min(last, 1)),
                                                          gap_to(index < last ? index + 1 : std::max(last - 1, 0))));
        // An end box is compared with an extrapolation, which strays twice as far as an interpolation.
        const float bend = interval * interval * (index == 0 || index == last ? 1 : 0.5F);
        const float allowed = kAcceleration * bend * longer_side(filtered[index]);
        for (int side = 0; side < 4; ++side) {
            const float middle = filtered[index][side];
            filtered[index][side] = std::clamp(seen[index][side], middle - allowed, middle + allowed);
        }
    }
}

// Extends each box that the picture cuts off, to the greatest length seen in or next to that run of cut-off boxes.
void complete(std::vector<Box>& boxes, const std::vector<int>& cuts, int axis) {
    const int near_side = 1 << axis, far_side = 4 << axis, sides = near_side | far_side;
    for (std::size_t start = 0, stop = 0; start < boxes.size(); start = ++stop) {
        for (; stop < boxes.size() && (cuts[stop] & sides) != 0; ++stop) {
        }
        if (stop == start) {
            continue;
        }
        float whole = 0;
        for (std::size_t index = start > 0 ? start - 1 : 0; index <= std::min(stop, boxes.size() - 1); ++index) {
            whole = std::max(whole, boxes[index][axis + 2] - boxes[index][axis]);
        }
        for (std::size_t index = start; index < stop; ++index) {
            if ((cuts[index] & sides) == near_side) {
                boxes[index][axis] = boxes[index][axis + 2] - whole;
            } else if ((cuts[index] & sides) == far_side) {
                boxes[index][axis + 2] = boxes[index][axis] + whole;
            }
        }
    }
}

std::vector<Box> cleaned_boxes(const Sampled& sampled, Index tracklet) {
    const Index begin = sampled.bounds[tracklet], count = sampled.bounds[tracklet + 1] - begin;
    std::vector<Box> boxes(&sampled.boxes[begin], &sampled.boxes[begin] + count);
    std::vector<int> cuts(count);
    for (Index index = 0; index < count; ++index) {
        cuts[index] = sampled.picture.cuts(boxes[index]);
        boxes[index] = sampled.detections.steadied(boxes[index], sampled.frames[begin + index]);
    }
    for (int side = 1; side <= 8; side *= 2) {
        for (Index index = 0, last_cut = -1; index < count; ++index) {
            if ((cuts[index] & side) == 0) {
                continue;
            }
            if (last_cut >= 0 && sampled.time(begin + index) - sampled.time(begin + last_cut) < kBriefly) {
                std::for_each(&cuts[last_cut], &cuts[index], [&](int& between) { between |= side; });
            }
            last_cut = index;
        }
    }
    const std::vector<Box> seen = boxes;
    despike(boxes);
    restore_bends(boxes, seen, sampled, begin);
    complete(boxes, cuts, 0);
    complete(boxes, cuts, 1);
    return boxes;
}

void resample_tracklet(const Sampled& sampled, Index tracklet) {
    const std::vector<Box> boxes = cleaned_boxes(sampled, tracklet);
    const Index begin = sampled.bounds[tracklet], last = static_cast<Index>(boxes.size()) - 1;
    const auto time_of = [&](Index index) { return sampled.time(begin + index); };
    Index earliest = 0, nearest = 0, step = sampled.timeline.first_steps[tracklet];
    for (Index sample = sampled.timeline.bounds[tracklet]; sample < sampled.timeline.bounds[tracklet + 1]; ++sample) {
        const double time = std::clamp(sampled.step_times[step++], time_of(0), time_of(last));
        for (; nearest < last && time_of(nearest + 1) - time < time - time_of(nearest) - 1e-7; ++nearest) {
        }
        sampled.places[sample] = begin + nearest;
        const double half = std::min({kSmoothing, time - time_of(0), time_of(last) - time});
        // The mean is taken of offsets from the nearest box, so that a still box stays exactly still.
        Box offset{};
        for (; half > 1e-6 && time_of(earliest + 1) <= time - half; ++earliest) {
        }
        for (Index piece = earliest; half > 1e-6 && piece < last && time_of(piece) < time + half; ++piece) {
            const double from = std::max(time_of(piece), time - half), to = std::min(time_of(piece + 1), time + half);
            const auto weight = static_cast<float>(to - from) / static_cast<float>(2 * half);
            const auto along = static_cast<float>((from + to) / 2 - time_of(piece)) /
                               static_cast<float>(time_of(piece + 1) - time_of(piece));
            for (int side = 0; side < 4; ++side) {
                const float change = boxes[piece + 1][side] - boxes[piece][side];
                offset[side] += weight * (boxes[piece][side] - boxes[nearest][side] + along * change);
            }
        }
        for (int side = 0; side < 4; ++side) {
            sampled.sides[side][sample] = boxes[nearest][side] + offset[side];
        }
    }
}

}  // namespace

void resample(const Sampled& sampled, const Options& options) {
    each_tracklet(sampled.bounds, options, [&](Index tracklet) { resample_tracklet(sampled, tracklet); });
}

void slopes(const Sampled& sampled, int axis, std::span<const std::int64_t> numbers, std::span<float> out,
            const Options& options) {
    each_tracklet(sampled.bounds, options, [&](Index tracklet) {
        const std::vector<Box> boxes = cleaned_boxes(sampled, tracklet);
        const Index begin = sampled.bounds[tracklet], last = static_cast<Index>(boxes.size()) - 1;
        for (Index index = 0; index <= last; ++index) {
            const Index before = std::max(index - 1, 0), after = std::min(index + 1, last);
            const std::int64_t frames =
                numbers[sampled.frames[begin + after]] - numbers[sampled.frames[begin + before]];
            out[begin + index] = (centre(boxes[after], axis) - centre(boxes[before], axis)) /
                                 static_cast<float>(std::max<std::int64_t>(frames, 1));
        }
    });
}

}  // namespace sentrack::tracklets
