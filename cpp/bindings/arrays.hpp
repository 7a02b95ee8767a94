// Helpers for `pysentrack._core`: conversions between NumPy arrays and spans or vectors, and calls without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <span>
#include <vector>

#include "sentrack/lattice.hpp"
#include "sentrack/program.hpp"

namespace py = pybind11;

void bind_learning(py::module_& module);
void bind_matcher(const py::module_& module);
void bind_tracklets(py::module_& module);

template <class Value>
using ArrayOf = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class Value>
std::span<const Value> span_of(const ArrayOf<Value>& array) {
    return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Value>
std::span<Value> writable(ArrayOf<Value>& array) {
    return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

// Moves a vector's values into a NumPy array without copying them. A value may be an array of several cells.
template <class Value, class Cell = Value>
py::array_t<Cell> adopt(std::vector<Value>& values, const std::vector<std::size_t>& shape) {
    auto owned = std::make_unique<std::vector<Value>>(std::move(values));
    const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<std::vector<Value>*>(pointer); });
    return py::array_t<Cell>(shape, reinterpret_cast<const Cell*>(owned.release()->data()), owner);
}

template <class Value>
py::array_t<Value> adopt(std::vector<Value>& values) {
    return adopt(values, {values.size()});
}

// A (rows, columns) table with `cells(row)` in each row.
template <class Value, class Row, class Cells>
py::array_t<Value> table_of(const std::vector<Row>& rows, std::size_t columns, const Cells& cells) {
    py::array_t<Value> table({rows.size(), columns});
    Value* next = table.mutable_data();
    for (const Row& row : rows) {
        next = std::copy_n(cells(row).begin(), columns, next);
    }
    return table;
}

// Runs work(options) without the GIL. Ctrl-C and an InputError come out as Python's exceptions.
template <class Work>
auto released(sentrack::Options options, const Work& work) {
    options.interrupted = [] {
        const py::gil_scoped_acquire gil;
        return PyErr_CheckSignals() != 0;
    };
    try {
        const py::gil_scoped_release release;
        return work(options);
    } catch (const sentrack::Interrupted&) {
        throw py::error_already_set();
    } catch (const sentrack::InputError& error) {
        py::set_error(py::module_::import("pysentrack.errors").attr("InputError"), error.what());
        throw py::error_already_set();
    }
}

// The arrays of a `sentrack::Timeline`.
struct TimelineArrays {
    ArrayOf<sentrack::Index> bounds, first_steps, tracklet_of_sample;

    [[nodiscard]] sentrack::Timeline view() const {
        return {.bounds = span_of(bounds),
                .first_steps = span_of(first_steps),
                .tracklet_of_sample = span_of(tracklet_of_sample)};
    }
};

// A program's code and constants, bound to one clip's columns.
struct BoundProgram {
    std::vector<sentrack::Instruction> code;
    ArrayOf<float> constants;
    ArrayOf<sentrack::Index> results;
    std::vector<ArrayOf<float>> columns;
    TimelineArrays timeline;

    [[nodiscard]] sentrack::Program view() const {
        sentrack::Program program{
            .code = code, .constants = span_of(constants), .results = span_of(results), .columns = {}};
        for (const ArrayOf<float>& column : columns) {
            program.columns.push_back(column.data());
        }
        return program;
    }
};
