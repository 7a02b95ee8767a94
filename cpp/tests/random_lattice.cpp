#include "random_lattice.hpp"

#include <cmath>
#include <utility>

RandomLattice::RandomLattice(std::uint64_t seed, const Recipe& recipe) : random_(seed), recipe_(recipe) {
    const std::size_t frames = recipe.frames;
    for (const std::size_t boxes : recipe.boxes) {
        lattice_.trackers.push_back(
            {.detection = scores({frames, boxes}), .coherence = scores({frames - 1, boxes, boxes})});
    }
    for (const std::size_t states : recipe.states) {
        const auto word = static_cast<std::int64_t>(lattice_.words.size());
        const auto args = recipe.is_chained ? std::vector{word, word + 1} : some_trackers();
        lattice_.words.push_back({.args = args,
                                  .initial = scores({states}),
                                  .transition = scores({states, states}),
                                  .final = scores({states}),
                                  .output = scores({frames, states}, args)});
    }
    if (!recipe.states.empty()) {
        std::vector<std::int64_t> rows(recipe.states[0]);
        for (std::int64_t& row : rows) {
            row = static_cast<std::int64_t>(random_() % 3) - 1;
        }
        const auto args = some_trackers();
        lattice_.terms.push_back({.args = args, .words = {0}, .output = scores({frames, 2}, args), .rows = {rows}});
    }
}

sentrack::Array RandomLattice::scores(std::vector<std::size_t> shape, const std::vector<std::int64_t>& args) {
    for (const std::int64_t arg : args) {
        shape.push_back(recipe_.boxes[static_cast<std::size_t>(arg)]);
    }
    sentrack::Array array{.data = nullptr, .shape = std::move(shape)};
    std::vector<double>& values = numbers_.emplace_back(array.size());
    std::uniform_real_distribution<double> uniform;
    for (double& value : values) {
        value = recipe_.spread > 0 ? -recipe_.spread * uniform(random_) : -static_cast<double>(random_() % 3);
        value = uniform(random_) < recipe_.forbidden ? -HUGE_VAL : value;
    }
    array.data = values.data();
    return array;
}

std::vector<std::int64_t> RandomLattice::some_trackers() {
    std::vector<std::int64_t> args(random_() % 3);
    for (std::int64_t& arg : args) {
        arg = static_cast<std::int64_t>(random_() % recipe_.boxes.size());
    }
    return args;
}
