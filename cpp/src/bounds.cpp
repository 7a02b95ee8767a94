#include "bounds.hpp"

#include <algorithm>

namespace sentrack {
namespace {

double step_size(const Part& group) { return group.nodes() * static_cast<double>(group.axes.size() + 1); }

}  // namespace

std::vector<Part> groups_of(const Model& model, const Part& part) {
    std::vector<const Factor*> factors = part.factors;
    std::ranges::stable_sort(factors, std::ranges::greater{},
                             [&](const Factor* factor) { return model.scope(*factor).size(); });
    std::vector<Part> groups;
    for (const Factor* factor : factors) {
        const std::vector<const Axis*> scope = model.scope(*factor);
        auto group =
            std::ranges::find_if(groups, [&](const Part& one) { return std::ranges::includes(one.axes, scope); });
        if (group == groups.end()) {
            group = groups.insert(group, {.axes = scope, .factors = {}});
        }
        group->factors.push_back(factor);
    }
    return groups.empty() ? std::vector{part} : groups;
}

Bound::Bound(const Context& context, const Part& group, const std::vector<double>& shares, std::size_t budget)
    : group_(group),
      frames_(context.model.frames()),
      grid_(context, group, Direction::backward, shares),
      tape_(frames_ + 1, static_cast<std::size_t>(step_size(group)), budget) {}

double Bound::least_bytes(const Model& model, const Part& group) {
    return Tape<double>::least_bytes(model.frames() + 1, step_size(group));
}

const double* Bound::table(std::size_t step, std::size_t moved) {
    const auto advance = [this](std::size_t back, const double* after, double* out) {
        retreat(frames_ - back, after, out);
    };
    return tape_.at(frames_ - step, advance) + moved * grid_.size();
}

void Bound::retreat(std::size_t step, const double* after, double* out) {
    const std::size_t size = grid_.size(), axes = group_.axes.size();
    if (step == frames_) {
        grid_.fill_terminal(out + axes * size);
    } else {
        grid_.weigh_by_factors(step, after, out + axes * size);
    }
    for (std::size_t index = axes; index-- > 0;) {
        grid_.advance(step, layout().place_of(group_.axes[index]), out + (index + 1) * size, out + index * size);
    }
}

std::deque<Bound> bounds_of(const Context& context, const std::vector<Part>& groups) {
    constexpr std::size_t kBudget = 96'000'000;
    std::vector<double> uses(context.model.axes().size());
    double total = 0;
    for (const Part& group : groups) {
        total += step_size(group);
        for (const Axis* axis : group.axes) {
            ++uses[axis->variable()];
        }
    }
    const auto budget = static_cast<double>(std::min(kBudget, context.memory_limit / 4));
    std::deque<Bound> bounds;
    for (const Part& group : groups) {
        std::vector<double> shares;
        shares.reserve(group.axes.size());
        for (const Axis* axis : group.axes) {
            shares.push_back(1 / uses[axis->variable()]);
        }
        bounds.emplace_back(context, group, shares, static_cast<std::size_t>(budget * step_size(group) / total));
    }
    return bounds;
}

}  // namespace sentrack
