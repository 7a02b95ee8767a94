// `pysentrack._core`: converts arrays, releases the GIL and calls the library. `pysentrack.lattice` is its public
// interface.
#include <tuple>

#include "arrays.hpp"
#include "sentrack/build.hpp"
#include "sentrack/forward_backward.hpp"
#include "sentrack/viterbi.hpp"

using namespace sentrack;

namespace {

using Scores = py::array_t<double, py::array::c_style>;
using Indices = std::vector<std::int64_t>;
using Given = std::tuple<std::vector<std::tuple<Scores, Scores>>,
                         std::vector<std::tuple<Indices, Scores, Scores, Scores, Scores>>,
                         std::vector<std::tuple<Indices, Indices, Scores, std::vector<Indices>>>>;

Array view(const Scores& scores) {
    return {.data = scores.data(), .shape = {scores.shape(), scores.shape() + scores.ndim()}};
}

Lattice view(const Given& given) {
    Lattice lattice;
    for (const auto& [detection, coherence] : std::get<0>(given)) {
        lattice.trackers.push_back({.detection = view(detection), .coherence = view(coherence)});
    }
    for (const auto& [args, initial, transition, final, output] : std::get<1>(given)) {
        lattice.words.push_back({.args = args,
                                 .initial = view(initial),
                                 .transition = view(transition),
                                 .final = view(final),
                                 .output = view(output)});
    }
    for (const auto& [args, words, output, rows] : std::get<2>(given)) {
        lattice.terms.push_back({.args = args, .words = words, .output = view(output), .rows = rows});
    }
    return lattice;
}

py::tuple convert(const Lattice& lattice, Path& path) {
    return py::make_tuple(path.score, adopt(path.detections, {lattice.trackers.size(), lattice.frames()}),
                          adopt(path.states, {lattice.words.size(), lattice.frames()}), path.optimal);
}

py::tuple convert(const Lattice& lattice, Posteriors& result) {
    py::list states, transitions, outputs, detections, terms;
    for (std::size_t index = 0; index < lattice.words.size(); ++index) {
        const Word& word = lattice.words[index];
        states.append(adopt(result.states[index], {lattice.frames(), word.initial.size()}));
        transitions.append(adopt(result.transitions[index], word.transition.shape));
        outputs.append(adopt(result.outputs[index], word.output.shape));
    }
    for (std::size_t index = 0; index < lattice.trackers.size(); ++index) {
        detections.append(adopt(result.detections[index], lattice.trackers[index].detection.shape));
    }
    for (std::size_t index = 0; index < lattice.terms.size(); ++index) {
        terms.append(adopt(result.terms[index], lattice.terms[index].output.shape));
    }
    return py::make_tuple(result.log_score, states, transitions, outputs, detections, terms);
}

// `solve` takes one lattice or a span of them. Only a batch's errors say which lattice was at fault.
template <class Solve>
py::list run(const std::vector<Given>& given, const Options& options, const Solve& solve) {
    std::vector<Lattice> lattices;
    lattices.reserve(given.size());
    for (const Given& one : given) {
        lattices.push_back(view(one));
    }
    auto results = released(options, [&](const Options& own) {
        if (lattices.size() != 1) {
            return solve(std::span<const Lattice>(lattices), own);
        }
        std::vector<decltype(solve(lattices[0], own))> only;
        only.push_back(solve(lattices[0], own));
        return only;
    });
    py::list converted;
    for (std::size_t index = 0; index < results.size(); ++index) {
        converted.append(convert(lattices[index], results[index]));
    }
    return converted;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
    py::enum_<Method>(module, "Method")
        .value("automatic", Method::automatic)
        .value("dense", Method::dense)
        .value("pruned", Method::pruned);
    py::enum_<Precision>(module, "Precision").value("automatic", Precision::automatic).value("double", Precision::full);
    py::class_<Options>(module, "Options")
        .def(py::init<>())
        .def_readwrite("threads", &Options::threads)
        .def_readwrite("memory_limit", &Options::memory_limit)
        .def_readwrite("beam", &Options::beam)
        .def_readwrite("method", &Options::method)
        .def_readwrite("precision", &Options::precision)
        .def_readwrite("kernel", &Options::kernel);
    module.def("viterbi", [](const std::vector<Given>& lattices, const Options& options) {
        return run(lattices, options, [](const auto& some, const Options& own) { return viterbi(some, own); });
    });
    module.def("forward_backward", [](const std::vector<Given>& lattices, const Options& options) {
        return run(lattices, options, [](const auto& some, const Options& own) { return forward_backward(some, own); });
    });
    bind_matcher(module);
    bind_tracklets(module);
    bind_learning(module);
    module.def("kernel_names", kernel_names);
    module.def("compiler", compiler);
    module.def("has_openmp", has_openmp);
    module.def("peak_rate", peak_rate);
}
