// Binds the tables of dense lattices and the passes of training. Their callers are `predicates/program.py` and
// `learning/`.
#include "../learning/examples.hpp"
#include "arrays.hpp"

using namespace sentrack;

namespace {

using Indices = ArrayOf<Index>;
using Scores = ArrayOf<double>;
using GivenCheck =
    std::tuple<std::vector<std::int64_t>, std::int64_t, std::vector<std::int64_t>, std::vector<std::size_t>>;
using GivenModel = std::tuple<Scores, Scores, double, Scores, Scores>;

// Makes a Table or Observations, which keeps the program and the slots alive.
template <class Made, class... Rest>
std::shared_ptr<Made> viewing(const py::object& program, const Indices& first, const std::optional<Indices>& second,
                              Rest... rest) {
    const auto slots = [](const Indices& table) {
        return Slots{.samples = table.data(), .count = static_cast<std::size_t>(table.shape(1))};
    };
    const auto& bound = program.cast<const BoundProgram&>();
    Choices choices{.program = bound.view(),
                    .timeline = bound.timeline.view(),
                    .steps = static_cast<std::size_t>(first.shape(0)),
                    .first = slots(first),
                    .second = second ? slots(*second) : Slots{}};
    return {new Made(std::move(choices), std::move(rest)...),
            [owners = py::make_tuple(program, first, second)](const Made* made) { delete made; }};
}

py::array_t<float> values_of(const py::object& self, const Options& options) {
    auto& table = self.cast<Table&>();
    const std::span<const float> values = released(options, [&](const Options& own) { return table.values(own); });
    const Choices& choices = table.choices();
    return py::array_t<float>(
        {choices.steps, choices.program.results.size(), choices.first.count, choices.second.count}, values.data(),
        self);
}

py::array_t<std::int16_t> bins_of(const ArrayOf<float>& values, const std::vector<float>& cuts) {
    py::array_t<std::int16_t> bins(values.size());
    std::int16_t* out = bins.mutable_data();
    const py::gil_scoped_release release;
    std::ranges::transform(span_of(values), out, [&](float value) { return bin_of(value, cuts); });
    return bins;
}

std::shared_ptr<Structure> structure_of(const std::vector<std::tuple<Scores, Scores, Scores>>& automata,
                                        const std::vector<GivenCheck>& checks) {
    const auto copied = [](const Scores& scores) { return std::vector(scores.data(), scores.data() + scores.size()); };
    auto structure = std::make_shared<Structure>();
    for (const auto& [initial, transition, final] : automata) {
        structure->automata.push_back(
            {.initial = copied(initial), .transition = copied(transition), .final = copied(final)});
    }
    for (const auto& [participants, automaton, rows, results] : checks) {
        structure->checks.push_back(
            {.participants = participants, .automaton = automaton, .rows = rows, .results = results});
    }
    return structure;
}

// `poll` is called now and then with the GIL, and may raise an exception to stop the pass.
py::tuple counted(const std::vector<const Example*>& examples, const std::vector<GivenModel>& given, bool is_best_only,
                  const Options& options, const py::function& poll) {
    const std::vector<std::size_t> uses = count_uses(examples, given.size());
    std::vector<WordModel> models;
    std::vector<WordCounts> counts;
    py::list arrays;
    for (const auto& [weights, biases, step_cost, initial, transition] : given) {
        const std::size_t count = uses[models.size()];
        const WordModel& model = models.emplace_back(WordModel{.states = static_cast<std::size_t>(weights.shape(0)),
                                                               .bins = static_cast<std::size_t>(weights.shape(1)),
                                                               .weights = span_of(weights),
                                                               .biases = span_of(biases),
                                                               .step_cost = step_cost,
                                                               .initial = span_of(initial),
                                                               .transition = span_of(transition)});
        py::array_t<std::int64_t> numbers(static_cast<py::ssize_t>(count));
        py::array_t<double> steps({count, model.states}), bins({count, model.states, model.bins});
        py::array_t<double> starts({count, model.initial.size()});
        py::array_t<double> changes({count, model.initial.size(), model.initial.size()});
        counts.push_back({.examples = numbers.mutable_data(),
                          .steps = steps.mutable_data(),
                          .bins = bins.mutable_data(),
                          .initial = starts.mutable_data(),
                          .transitions = changes.mutable_data()});
        arrays.append(py::make_tuple(numbers, steps, bins, starts, changes));
    }
    std::vector<double> scores = released(options, [&](Options own) {
        own.interrupted = [&poll] {
            const py::gil_scoped_acquire gil;
            return PyErr_CheckSignals() != 0 || !py::reinterpret_steal<py::object>(PyObject_CallNoArgs(poll.ptr()));
        };
        return count_bins(examples, models, is_best_only ? Paths::best : Paths::all, counts, own);
    });
    return py::make_tuple(adopt(scores), arrays);
}

}  // namespace

void bind_learning(py::module_& module) {
    using Tables = std::vector<std::shared_ptr<Table>>;
    py::class_<Table, std::shared_ptr<Table>>(module, "Table").def(py::init(&viewing<Table>)).def("values", values_of);
    py::class_<Observations, std::shared_ptr<Observations>>(module, "Observations")
        .def(py::init(&viewing<Observations, std::vector<std::vector<float>>>));
    py::class_<Structure, std::shared_ptr<Structure>>(module, "Structure").def(py::init(&structure_of));
    py::class_<Example>(module, "Example")
        .def(py::init<std::shared_ptr<Structure>, Tables, Tables, Tables, std::vector<std::int64_t>,
                      std::vector<std::shared_ptr<Observations>>>());
    module.def("bins_of", bins_of);
    module.def("count_bins", counted);
}
