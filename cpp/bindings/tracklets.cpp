// Binds the linker and the tracklets' columns. Their callers are in `pysentrack.tracklets`.
#include "../tracklets/tracklets.hpp"

#include "../tracklets/linker.hpp"
#include "arrays.hpp"

using namespace sentrack;
using namespace sentrack::tracklets;

namespace {

using Indices = ArrayOf<Index>;
using Floats = ArrayOf<float>;
using Doubles = ArrayOf<double>;
using Longs = ArrayOf<std::int64_t>;
using Flags = ArrayOf<bool>;

struct DetectionArrays {
    Longs offsets, classes;
    Doubles times, boxes, scores, flow, camera;

    [[nodiscard]] Detections view() const {
        return {.offsets = span_of(offsets),
                .classes = span_of(classes),
                .times = span_of(times),
                .boxes = span_of(boxes),
                .scores = span_of(scores),
                .flow = span_of(flow),
                .camera = span_of(camera)};
    }
};

py::tuple update(Linker& linker, const DetectionArrays& detections, const Flags& pinned, const Options& options) {
    const py::ssize_t rows = detections.scores.size();
    Indices representatives(rows), numbers(rows);
    Floats neighbour_counts(rows);
    const Links links{.representatives = writable(representatives),
                      .numbers = writable(numbers),
                      .neighbour_counts = writable(neighbour_counts)};
    released(options, [&](const Options& own) { linker.update(detections.view(), span_of(pinned), links, own); });
    return py::make_tuple(representatives, numbers, neighbour_counts);
}

py::tuple groups_of(const DetectionArrays& detections, const Indices& numbers, const Picture& picture,
                    const Options& options) {
    Groups groups =
        released(options, [&](const Options& own) { return group(detections.view(), span_of(numbers), picture, own); });
    return py::make_tuple(adopt(groups.bounds), adopt(groups.rows), adopt(groups.frames),
                          adopt<Box, float>(groups.boxes, {groups.boxes.size(), 4}), adopt(groups.shot_frames));
}

// Keeps alive the arrays that a `Sampled` views. Resampling writes to `places` and to `sides`, of shape (4, samples).
class SampledArrays {
public:
    SampledArrays(DetectionArrays detections, const Picture& picture, const Indices& bounds, const Indices& rows,
                  const Indices& frames, const Floats& boxes, TimelineArrays timeline, const Doubles& step_times,
                  Indices places, Floats sides)
        : owners_{bounds, rows, frames, boxes, step_times, places, sides},
          detections_(std::move(detections)),
          timeline_(std::move(timeline)),
          view_{.detections = detections_.view(),
                .picture = picture,
                .bounds = span_of(bounds),
                .rows = span_of(rows),
                .frames = span_of(frames),
                .boxes = {reinterpret_cast<const Box*>(boxes.data()), static_cast<std::size_t>(rows.size())},
                .timeline = timeline_.view(),
                .step_times = span_of(step_times),
                .places = writable(places),
                .sides = {}} {
        for (std::size_t side = 0; side < 4; ++side) {
            view_.sides[side] = writable(sides).subspan(side * view_.places.size(), view_.places.size());
        }
    }

    [[nodiscard]] const Sampled& view() const { return view_; }

private:
    std::vector<py::object> owners_;
    DetectionArrays detections_;
    TimelineArrays timeline_;
    Sampled view_;
};

// Returns a new array written by fill(out, options). Python must set any entries it skips, such as a zone's samples.
template <class Value, class Fill>
ArrayOf<Value> filled(std::size_t count, const Options& options, const Fill& fill) {
    ArrayOf<Value> values(static_cast<py::ssize_t>(count));
    const std::span<Value> out = writable(values);
    released(options, [&](const Options& own) { fill(out, own); });
    return values;
}

// Binds `function(sampled, reach, out, options)` as a method that returns a value for each sample.
template <class Reach>
auto column(void (*function)(const Sampled&, Reach, std::span<float>, const Options&)) {
    return [function](const SampledArrays& self, Reach reach, const Options& options) {
        return filled<float>(self.view().places.size(), options,
                             [&](auto out, const Options& own) { function(self.view(), reach, out, own); });
    };
}

Floats mean_of(const SampledArrays& self, const Floats& of_rows, double reach, const Options& options) {
    return filled<float>(self.view().places.size(), options, [&](auto out, const Options& own) {
        running_mean(self.view(), span_of(of_rows), reach, out, own);
    });
}

Floats speed_of(const SampledArrays& self, const Floats& seen, const Options& options) {
    return filled<float>(self.view().places.size(), options,
                         [&](auto out, const Options& own) { sustained_speed(self.view(), span_of(seen), out, own); });
}

Floats slopes_of(const SampledArrays& self, int axis, const Longs& numbers, const Options& options) {
    return filled<float>(self.view().rows.size(), options,
                         [&](auto out, const Options& own) { slopes(self.view(), axis, span_of(numbers), out, own); });
}

Indices majority_of(const SampledArrays& self, std::size_t labels, const Options& options) {
    return filled<Index>(self.view().size(), options,
                         [&](auto out, const Options& own) { majority(self.view(), labels, out, own); });
}

py::array_t<Index> encounters_of(const SampledArrays& self, const Floats& sizes, const Flags& firsts,
                                 const Flags& seconds, float reach, const Options& options) {
    const auto found = released(options, [&](const Options& own) {
        return encounters(self.view(), span_of(sizes), span_of(firsts), span_of(seconds), reach, own);
    });
    return table_of<Index>(found, 4, [](const Encounter& pair) {
        return std::array{pair.first_tracklet, pair.second_tracklet, pair.first_step, pair.last_step};
    });
}

py::tuple continuations_of(const SampledArrays& self, const Floats& sizes, const Indices& classes,
                           const Indices& shot_steps, const Options& options) {
    const Continuations found = released(options, [&](const Options& own) {
        return continuations(self.view(), span_of(sizes), span_of(classes), span_of(shot_steps), own);
    });
    return py::make_tuple(
        table_of<Index>(found.edges, 3,
                        [](const Continuation& edge) { return std::array<Index, 3>{edge.from, edge.to, edge.kind}; }),
        table_of<float>(found.edges, 1, [](const Continuation& edge) { return std::array{edge.confidence}; }),
        table_of<Index>(found.overlapping, 2, std::identity{}));
}

}  // namespace

void bind_tracklets(py::module_& module) {
    module.attr("STEP") = kStep;
    py::class_<DetectionArrays>(module, "Detections")
        .def(py::init<Longs, Longs, Doubles, Doubles, Doubles, Doubles, Doubles>());
    py::class_<Picture>(module, "Picture").def(py::init<Box, Box>());
    py::class_<Linker>(module, "Linker").def(py::init<Picture>()).def("update", update);
    module.def("group", groups_of);
    py::class_<SampledArrays>(module, "Sampled")
        .def(py::init<DetectionArrays, Picture, Indices, Indices, Indices, Floats, TimelineArrays, Doubles, Indices,
                      Floats>())
        .def("resample",
             [](const SampledArrays& self, const Options& options) {
                 released(options, [&](const Options& own) { resample(self.view(), own); });
             })
        .def("running_mean", mean_of)
        .def("detection_rate", column(detection_rate))
        .def("wobble", column(wobble))
        .def("mean_size", column(mean_size))
        .def("sustained_speed", speed_of)
        .def("slopes", slopes_of)
        .def("majority", majority_of)
        .def("encounters", encounters_of)
        .def("continuations", continuations_of);
}
