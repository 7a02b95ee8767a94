#include "sentrack/viterbi.hpp"

#include <algorithm>
#include <limits>

#include "decoders.hpp"
#include "kernel_choice.hpp"

namespace sentrack {
namespace {

// The pruned decoder's time budget in nanoseconds, as a fraction of the dense decoder's estimated time. The fraction is
// small if no score is -inf, since the bounds then seldom prune much.
double patience_for(const Model& model, const Part& part) {
    constexpr double kIfSoft = 0.01, kIfHard = 0.7;
    const std::size_t middle = model.frames() / 2;
    const bool is_hard =
        std::ranges::any_of(
            part.axes,
            [](const Axis* axis) { return !axis->is_word() && axis->typical_edges() < axis->size() * axis->size(); }) ||
        std::ranges::any_of(part.factors, [&](const Factor* factor) {
            const std::span scores(factor->data + middle * factor->frame_size, factor->frame_size);
            return std::ranges::find(scores, kForbidden) != scores.end();
        });
    return (is_hard ? kIfHard : kIfSoft) * dense_cost(part) * static_cast<double>(model.frames() + 1);
}

Path no_path(const Lattice& lattice, bool optimal) {
    return {.score = kForbidden,
            .detections = std::vector<std::int64_t>(lattice.trackers.size() * lattice.frames(), -1),
            .states = std::vector<std::int64_t>(lattice.words.size() * lattice.frames(), -1),
            .optimal = optimal};
}

}  // namespace

Route decode(const Context& context, const Part& part, const Options& options) {
    constexpr double kEndless = std::numeric_limits<double>::infinity();
    const bool may_prune = options.beam > 0 || options.method != Method::dense;
    const bool may_be_dense = options.beam == 0 && options.method != Method::pruned && fits_dense(context, part);
    std::optional<Route> route;
    if (may_prune) {
        route = decode_pruned(context, part, options.beam, may_be_dense ? patience_for(context.model, part) : kEndless);
    }
    if (!route && may_be_dense) {
        route = decode_dense(context, part, options.precision);
    }
    if (!route) {
        context.model.refuse(part, context.memory_limit);
    }
    return *route;
}

Path viterbi(const Lattice& lattice, const Options& options) {
    const InstructionSet& kernels = choose_kernels(options.kernel);
    validate(lattice);
    if (has_empty_axis(lattice)) {
        return no_path(lattice, true);
    }
    const Model model(lattice);
    if (model.constant() == kForbidden) {
        return no_path(lattice, true);
    }
    Team team(options);
    const Context context{.model = model, .kernels = kernels, .team = team, .memory_limit = options.memory_limit};
    const std::size_t frames = model.frames();
    std::vector<std::int64_t> choices(model.axes().size() * frames);
    Path path;
    for (const Part& part : model.parts()) {
        const Route route = decode(context, part, options);
        if (route.slots.empty()) {
            return no_path(lattice, route.optimal);
        }
        path.optimal = path.optimal && route.optimal;
        for (std::size_t index = 0; index < part.axes.size(); ++index) {
            std::copy_n(&route.slots[index * frames], frames, &choices[part.axes[index]->variable() * frames]);
        }
    }
    for (const Axis& axis : model.axes()) {
        for (std::size_t frame = 0; frame < frames; ++frame) {
            std::int64_t& choice = choices[axis.variable() * frames + frame];
            choice = static_cast<std::int64_t>(axis.member(frame, static_cast<std::size_t>(choice)));
        }
    }
    const auto first_state = choices.begin() + static_cast<std::ptrdiff_t>(lattice.trackers.size() * frames);
    path.detections.assign(choices.begin(), first_state);
    path.states.assign(first_state, choices.end());
    path.score = path_score(lattice, path);
    return path;
}

std::vector<Path> viterbi(std::span<const Lattice> lattices, const Options& options) {
    std::vector<Path> paths(lattices.size());
    run_batch(lattices.size(), options,
              [&](std::size_t index, const Options& own) { paths[index] = viterbi(lattices[index], own); });
    return paths;
}

double path_score(const Lattice& lattice, const Path& path) {
    const std::size_t frames = lattice.frames(), trackers = lattice.trackers.size();
    const auto choice = [&](std::size_t variable, std::size_t frame) {
        return static_cast<std::size_t>(variable < trackers ? path.detections[variable * frames + frame]
                                                            : path.states[(variable - trackers) * frames + frame]);
    };
    double score = 0;
    for (std::size_t index = 0; index < trackers; ++index) {
        const auto& [detection, coherence] = lattice.trackers[index];
        const std::size_t boxes = detection.shape[1];
        for (std::size_t frame = 0; frame < frames; ++frame) {
            score += detection.data[frame * boxes + choice(index, frame)];
            score +=
                frame == 0
                    ? 0
                    : coherence.data[((frame - 1) * boxes + choice(index, frame - 1)) * boxes + choice(index, frame)];
        }
    }
    for (std::size_t index = 0; index < lattice.words.size(); ++index) {
        const Word& word = lattice.words[index];
        const std::size_t variable = trackers + index;
        score += word.initial.data[choice(variable, 0)] + word.final.data[choice(variable, frames - 1)];
        for (std::size_t frame = 1; frame < frames; ++frame) {
            score +=
                word.transition.data[choice(variable, frame - 1) * word.initial.shape[0] + choice(variable, frame)];
        }
    }
    for (const Factor& factor : factors_of(lattice)) {
        for (std::size_t frame = 0; frame < frames; ++frame) {
            std::ptrdiff_t offset = 0;
            for (const Factor::Index& index : factor.indices) {
                offset += index.offsets[choice(index.variable, frame)];
            }
            score += factor.at(frame, offset);
        }
    }
    return score;
}

}  // namespace sentrack
