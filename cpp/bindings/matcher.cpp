// Binds programs and the matcher. Their callers are `predicates/program.py` and `grounding/matching.py`.
#include "sentrack/matcher.hpp"

#include "arrays.hpp"

using namespace sentrack;

namespace {

using Indices = ArrayOf<Index>;
using Floats = ArrayOf<float>;

BoundProgram bound_program(const Indices& code, Floats constants, Indices results, std::vector<Floats> columns,
                           TimelineArrays timeline) {
    std::vector<Instruction> instructions;
    for (const Index* line = code.data(); line != code.data() + code.size(); line += 4) {
        instructions.push_back({.operation = line[0], .operands = {line[1], line[2], line[3]}});
    }
    return {.code = std::move(instructions),
            .constants = std::move(constants),
            .results = std::move(results),
            .columns = std::move(columns),
            .timeline = std::move(timeline)};
}

Floats evaluate_at(const BoundProgram& program, const Indices& samples, const Options& options) {
    const auto count = static_cast<std::size_t>(samples.shape(1));
    Floats values({static_cast<std::size_t>(program.results.size()), count});
    float* out = values.mutable_data();
    released(options, [&](const Options& own) {
        evaluate(program.view(), program.timeline.view(), span_of(samples), count, out, own);
    });
    return values;
}

void fill_along(const BoundProgram& program, const Indices& tracklets, std::vector<Floats> columns,
                const Options& options) {
    std::vector<float*> outs;
    outs.reserve(columns.size());
    for (Floats& column : columns) {
        outs.push_back(column.mutable_data());
    }
    released(options, [&](const Options& own) {
        evaluate_along(program.view(), program.timeline.view(), span_of(tracklets), outs, own);
    });
}

// A clause, with the edges that its participants may take. In Python, a window is an array row that holds the tuple's
// tracklets, then the first step, then the last step.
class Matcher {
public:
    Matcher(BoundProgram program, std::size_t arity, std::vector<RunState> states, std::vector<Index> sustaining,
            Index slack, Index clearance, const Indices& edge_samples, const Floats& edge_scores)
        : program_(std::move(program)),
          clause_{.arity = arity,
                  .states = std::move(states),
                  .program = program_.view(),
                  .sustaining = std::move(sustaining),
                  .slack = slack,
                  .clearance = clearance} {
        for (py::ssize_t edge = 0; edge < edge_scores.size(); ++edge) {
            edges_.push_back(
                {.from = edge_samples.at(edge, 0), .to = edge_samples.at(edge, 1), .score = edge_scores.at(edge)});
        }
    }

    [[nodiscard]] py::array_t<Index> windows(const Indices& seeds, const Options& options) const {
        const auto grown = released(options, [&](const Options& own) {
            return grow_windows(clause_, program_.timeline.view(), edges_, windows_in(seeds), own);
        });
        return table_of<Index>(grown, clause_.arity + 2, [&](const Window& window) {
            std::array<Index, kMostParticipants + 2> row{};
            std::ranges::copy(window.tuple, row.begin());
            row[clause_.arity] = window.first;
            row[clause_.arity + 1] = window.last;
            return row;
        });
    }

    [[nodiscard]] py::tuple hits(const Indices& windows, const Options& options) const {
        Hits found = released(options, [&](const Options& own) {
            return match(clause_, program_.timeline.view(), edges_, windows_in(windows), own);
        });
        const std::size_t rows = found.states.size();
        return py::make_tuple(adopt(found.scores), adopt(found.first_steps), adopt(found.bounds), adopt(found.states),
                              adopt(found.samples, {rows, clause_.arity}));
    }

private:
    [[nodiscard]] std::vector<Window> windows_in(const Indices& table) const {
        std::vector<Window> found;
        for (const Index* row = table.data(); row != table.data() + table.size(); row += clause_.arity + 2) {
            Window window{.tuple = {}, .first = row[clause_.arity], .last = row[clause_.arity + 1]};
            std::copy_n(row, clause_.arity, window.tuple.begin());
            found.push_back(window);
        }
        return found;
    }

    BoundProgram program_;
    Clause clause_;
    std::vector<Edge> edges_;
};

}  // namespace

void bind_matcher(const py::module_& module) {
    module.attr("OPERATIONS") = kOperationNames;
    module.attr("MOST_PARTICIPANTS") = kMostParticipants;
    py::class_<TimelineArrays>(module, "Timeline").def(py::init<Indices, Indices, Indices>());
    py::class_<BoundProgram>(module, "BoundProgram")
        .def(py::init(&bound_program))
        .def("evaluate", evaluate_at)
        .def("fill_along", fill_along);
    py::class_<RunState>(module, "RunState").def(py::init<Index, Index, Index, bool, bool, bool, std::vector<Index>>());
    py::class_<Matcher>(module, "Matcher")
        .def(py::init<BoundProgram, std::size_t, std::vector<RunState>, std::vector<Index>, Index, Index, Indices,
                      Floats>())
        .def("windows", &Matcher::windows)
        .def("hits", &Matcher::hits);
}
