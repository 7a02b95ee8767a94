#include "tables.hpp"

#include <algorithm>
#include <limits>

namespace sentrack {
namespace {

constexpr float kUnknown = -std::numeric_limits<float>::infinity();

struct Evaluated {
    std::vector<std::size_t> cells;  // as in Observations::Rows
    std::vector<float> values;       // (results, cells)
};

Evaluated evaluated(const Choices& choices, bool with_no_box, const Options& options) {
    const auto is_used = [&](const Slots& slots, std::size_t step, std::size_t slot) {
        return slots.at(step, slot) != kAbsent || (slot == 0 && (with_no_box || slots.samples == nullptr));
    };
    Evaluated found;
    std::vector<Index> samples, seconds;
    for (std::size_t step = 0; step < choices.steps; ++step) {
        for (std::size_t first = 0; first < choices.first.count; ++first) {
            for (std::size_t second = 0; second < choices.second.count; ++second) {
                if (is_used(choices.first, step, first) && is_used(choices.second, step, second)) {
                    found.cells.push_back(step * choices.pairs() + first * choices.second.count + second);
                    samples.push_back(choices.first.at(step, first));
                    seconds.push_back(choices.second.at(step, second));
                }
            }
        }
    }
    samples.insert(samples.end(), seconds.begin(), seconds.end());
    found.values.resize(choices.program.results.size() * found.cells.size());
    evaluate(choices.program, choices.timeline, samples, found.cells.size(), found.values.data(), options);
    return found;
}

}  // namespace

std::span<const float> Table::values(const Options& options) {
    const std::scoped_lock lock(mutex_);
    if (values_.empty()) {
        const auto [cells, found] = evaluated(choices_, true, options);
        const std::size_t results = choices_.program.results.size(), pairs = choices_.pairs();
        values_.assign(choices_.steps * results * pairs, kUnknown);
        for (std::size_t choice = 0; choice < cells.size(); ++choice) {
            float* out = &values_[cells[choice] / pairs * results * pairs + cells[choice] % pairs];
            for (std::size_t result = 0; result < results; ++result) {
                out[result * pairs] = found[result * cells.size() + choice];
            }
        }
    }
    return values_;
}

std::int16_t bin_of(float value, std::span<const float> cuts) {
    const auto below = std::ranges::count_if(cuts, [value](float cut) { return cut <= value; });
    return static_cast<std::int16_t>(value > kUnknown ? below : -1);
}

Observations::Observations(Choices choices, std::vector<std::vector<float>> cuts)
    : choices_(std::move(choices)), cuts_(std::move(cuts)) {
    for (const std::vector<float>& of_feature : cuts_) {
        bins_ += of_feature.size() + 1;
    }
}

const Observations::Rows& Observations::rows(const Options& options) {
    const std::scoped_lock lock(mutex_);
    if (rows_.cells.empty()) {
        auto [cells, values] = evaluated(choices_, false, options);
        if (cells.empty()) {
            return rows_;
        }
        rows_.bins.resize(values.size());
        std::size_t first_bin = 0;
        for (std::size_t feature = 0; feature < features(); ++feature) {
            for (std::size_t choice = 0; choice < cells.size(); ++choice) {
                const std::int16_t bin = bin_of(values[feature * cells.size() + choice], cuts_[feature]);
                rows_.bins[choice * features() + feature] =
                    static_cast<std::uint32_t>(bin < 0 ? bins_ : first_bin + static_cast<std::size_t>(bin));
            }
            first_bin += cuts_[feature].size() + 1;
        }
        rows_.cells = std::move(cells);
    }
    return rows_;
}

}  // namespace sentrack
