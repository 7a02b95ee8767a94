// `pysentrack.translation._decoder`: checks indices, releases the GIL and calls the decoder.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "../translation/decoder.hpp"

namespace py = pybind11;
using namespace sentrack::translation;

namespace {

template <class Value>
using Array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value>
std::vector<Value> copy(const Array<Value>& array) {
    return {array.data(), array.data() + array.size()};
}

void require(bool holds) {
    if (!holds) {
        throw std::invalid_argument("a phrase has a word or a slot that does not exist");
    }
}

std::span<const int> some_words(const LanguageModel& model, const Array<int>& words, std::int64_t start,
                                std::int64_t stop) {
    require(0 <= start && start <= stop && stop <= words.size());
    const std::span<const int> own(words.data() + start, words.data() + stop);
    require(std::ranges::all_of(own, [&](int word) { return 0 <= word && word < model.words(); }));
    return own;
}

double fluency(const LanguageModel& model, const Array<int>& words) {
    int state = LanguageModel::kBegin + 1;
    double total = 0;
    for (const int word : some_words(model, words, 0, words.size())) {
        total += model.advance(state, word).score;
    }
    return total;
}

// The node of the longest known n-gram that ends at each word. The text is whole sentences, each with its end mark.
Array<int> longest_ngrams(const LanguageModel& model, const Array<int>& text) {
    std::vector<int> nodes;
    nodes.reserve(text.size());
    int state = LanguageModel::kBegin + 1;
    for (const int word : some_words(model, text, 0, text.size())) {
        nodes.push_back(model.advance(state, word).node);
        state = word == LanguageModel::kEnd ? LanguageModel::kBegin + 1 : state;
    }
    return Array<int>(text.size(), nodes.data());
}

// Each row of `options` is a candidate phrase: a bit mask of the slots that it covers, the slots that it mentions first
// and last, its start and stop in `words`, and its start and stop in `joints`.
std::vector<Translation> translate(const LanguageModel& model, const LanguageModel& clauses,
                                   const Array<float>& matches, const Array<int>& words, const Array<int>& joints,
                                   const Array<std::int64_t>& options, const Array<double>& scores,
                                   const Search& search) {
    if (search.beam == 0) {
        throw std::invalid_argument("the beam must keep at least one hypothesis");
    }
    require(std::cmp_equal(matches.size(), model.nodes()));
    const auto rows = options.unchecked<2>();
    const auto edge = static_cast<std::int64_t>(search.order.size()) - 1;
    require(rows.shape(1) == 7 && 0 <= edge && edge < 64 && search.slots >> edge == 0);
    require(std::ranges::all_of(search.order, [&](const auto& row) { return row.size() == search.order.size(); }));
    std::vector<Option> given;
    for (py::ssize_t row = 0; row < rows.shape(0); ++row) {
        const auto slots = static_cast<std::uint64_t>(rows(row, 0));
        const auto [least, most] = std::minmax(rows(row, 1), rows(row, 2));
        require(slots != 0 && (slots & ~search.slots) == 0 && 0 <= least && most < edge);
        given.push_back({.slots = slots,
                         .first = static_cast<int>(rows(row, 1)),
                         .last = static_cast<int>(rows(row, 2)),
                         .score = scores.at(row),
                         .words = some_words(model, words, rows(row, 3), rows(row, 4)),
                         .joints = some_words(clauses, joints, rows(row, 5), rows(row, 6))});
    }
    const py::gil_scoped_release released;
    return decode({.words = model, .clauses = clauses, .matches = {matches.data(), model.nodes()}}, given, search);
}

}  // namespace

PYBIND11_MODULE(_decoder, module) {
    py::class_<LanguageModel>(module, "LanguageModel")
        .def(py::init([](const Array<int>& parent, const Array<int>& word, const Array<int>& suffix,
                         const Array<double>& score, const Array<double>& backoff) {
            return LanguageModel({.parent = copy(parent),
                                  .word = copy(word),
                                  .suffix = copy(suffix),
                                  .score = copy(score),
                                  .backoff = copy(backoff)});
        }))
        .def("words", &LanguageModel::words)
        .def("fluency", fluency)
        .def("longest_ngrams", longest_ngrams)
        .def("translate", translate);
    py::class_<Search>(module, "Search")
        .def(py::init<std::uint64_t, std::vector<std::vector<double>>, double, double, double, std::size_t,
                      std::size_t>());
    py::class_<Translation>(module, "Translation")
        .def_readonly("options", &Translation::options)
        .def_readonly("score", &Translation::score);
}
