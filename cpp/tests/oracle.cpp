#include "oracle.hpp"

#include <algorithm>
#include <cmath>

#include "sentrack/viterbi.hpp"

namespace {

// Counts on like an odometer. False once it has come round to all zeros.
template <class SizeOf>
bool count_on(std::vector<std::int64_t>& digits, const SizeOf& size_of) {
    for (std::size_t place = 0; place < digits.size(); ++place) {
        if (static_cast<std::size_t>(++digits[place]) < size_of(place)) {
            return true;
        }
        digits[place] = 0;
    }
    return false;
}

template <class Visit>
void for_each_path(const sentrack::Lattice& lattice, const Visit& visit) {
    const std::size_t frames = lattice.frames();
    sentrack::Path path{.detections = std::vector<std::int64_t>(lattice.trackers.size() * frames),
                        .states = std::vector<std::int64_t>(lattice.words.size() * frames)};
    const auto boxes = [&](std::size_t place) { return lattice.trackers[place / frames].detection.shape[1]; };
    const auto states = [&](std::size_t place) { return lattice.words[place / frames].initial.size(); };
    do {
        visit(path, sentrack::path_score(lattice, path));
    } while (count_on(path.detections, boxes) || count_on(path.states, states));
}

}  // namespace

Enumerated enumerate(const sentrack::Lattice& lattice) {
    const sentrack::Array& first = lattice.trackers[0].detection;
    Enumerated found{.best = -HUGE_VAL, .log_sum = -HUGE_VAL, .first_tracker = std::vector<double>(first.size())};
    for_each_path(lattice,
                  [&](const sentrack::Path& /*path*/, double score) { found.best = std::max(found.best, score); });
    if (std::isinf(found.best)) {
        return found;
    }
    double sum = 0;
    for_each_path(lattice, [&](const sentrack::Path& path, double score) {
        sum += std::exp(score - found.best);
        for (std::size_t frame = 0; frame < lattice.frames(); ++frame) {
            found.first_tracker[frame * first.shape[1] + static_cast<std::size_t>(path.detections[frame])] +=
                std::exp(score - found.best);
        }
    });
    for (double& weight : found.first_tracker) {
        weight /= sum;
    }
    found.log_sum = found.best + std::log(sum);
    return found;
}
