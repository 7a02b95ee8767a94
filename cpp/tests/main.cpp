// The library's own tests. They need no Python, so they also run under sanitizers and emulators.
#include <cmath>
#include <iostream>
#include <source_location>

#include "oracle.hpp"
#include "random_lattice.hpp"
#include "sentrack/build.hpp"
#include "sentrack/forward_backward.hpp"
#include "sentrack/viterbi.hpp"

using namespace sentrack;

namespace {

constexpr double kSingle = 1e-4, kDouble = 1e-8;

void expect(bool holds, std::source_location place = std::source_location::current()) {
    if (!holds) {
        throw std::logic_error(std::string(place.function_name()) + " failed at line " + std::to_string(place.line()));
    }
}

bool near(double a, double b, double tolerance) { return a == b || std::abs(a - b) <= tolerance; }

template <class Error, class Call>
bool throws(const Call& call) {
    try {
        call();
    } catch (const Error&) {
        return true;
    }
    return false;
}

Options with(Options options, Method method, int threads = 1) {
    options.method = method;
    options.threads = threads;
    return options;
}

void tiny_lattices_equal_enumeration(const Options& options) {
    const std::vector<Recipe> shapes{{.frames = 1, .boxes = {3, 2}, .states = {2}},
                                     {.frames = 2, .boxes = {2, 3}, .states = {2, 2}},
                                     {.frames = 3, .boxes = {1, 3}, .states = {1, 3}},
                                     {.frames = 4, .boxes = {4}, .states = {}}};
    int feasible = 0;
    for (std::uint64_t seed = 0; seed < 144; ++seed) {
        Recipe recipe = shapes[seed % 4];
        recipe.forbidden = 0.1 * static_cast<double>(seed % 3);
        recipe.spread = std::vector{0.0, 3.0, 3000.0}[seed / 12 % 3];
        const RandomLattice random(seed, recipe);
        const Enumerated expected = enumerate(random.lattice());
        expect(near(viterbi(random.lattice(), with(options, Method::dense)).score, expected.best, kSingle));
        expect(near(viterbi(random.lattice(), with(options, Method::pruned)).score, expected.best, kDouble));
        const Posteriors found = forward_backward(random.lattice(), options);
        expect(near(found.log_score, expected.log_sum, kDouble));
        for (std::size_t entry = 0; entry < expected.first_tracker.size(); ++entry) {
            expect(near(found.detections[0][entry], expected.first_tracker[entry], kDouble));
        }
        feasible += std::isinf(expected.best) ? 0 : 1;
    }
    expect(feasible > 72 && feasible < 144);
}

void pruned_equals_dense_around_the_vector_widths(const Options& options) {
    for (const std::size_t size : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 300}) {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            const RandomLattice random(seed + size,
                                       {.frames = 5, .boxes = {size, 3}, .states = {4, 2}, .forbidden = 0.05});
            const double dense = viterbi(random.lattice(), with(options, Method::dense)).score;
            expect(near(viterbi(random.lattice(), with(options, Method::pruned)).score, dense, kSingle));
            expect(forward_backward(random.lattice(), options).log_score >= dense - kDouble);
        }
    }
}

RandomLattice large_lattice(std::size_t frames) {
    return {0, {.frames = frames, .boxes = {17, 16, 15}, .states = {3, 5}, .is_chained = true}};
}

void threads_and_checkpoints_change_nothing(const Options& options) {
    const RandomLattice random = large_lattice(24);
    const Path path = viterbi(random.lattice(), with(options, Method::dense));
    const Posteriors posteriors = forward_backward(random.lattice(), options);
    Options other = with(options, Method::dense, 3);
    other.memory_limit = 4'000'000;
    expect(viterbi(random.lattice(), other).detections == path.detections);
    other.memory_limit = 8'500'000;
    expect(forward_backward(random.lattice(), other).outputs == posteriors.outputs);
    const std::vector batch(3, random.lattice());
    for (const Path& one : viterbi(batch, with(options, Method::dense, 2))) {
        expect(one.states == path.states);
    }
}

void many_threads_on_few_cores_change_nothing(const Options& options) {
    const RandomLattice random(1, {.frames = 12, .boxes = {19, 18, 17}, .states = {3, 5}, .is_chained = true});
    const Options crowded = with(options, Method::dense, 7);
    expect(viterbi(random.lattice(), crowded).detections ==
           viterbi(random.lattice(), with(options, Method::dense)).detections);
    expect(forward_backward(random.lattice(), crowded).transitions ==
           forward_backward(random.lattice(), options).transitions);
}

void single_precision_agrees_with_double(const Options& options) {
    const RandomLattice random = large_lattice(4);
    Options full = with(options, Method::dense);
    full.precision = Precision::full;
    const Posteriors single = forward_backward(random.lattice(), options),
                     exact = forward_backward(random.lattice(), full);
    expect(single.log_score != exact.log_score && near(single.log_score, exact.log_score, kSingle));
    for (std::size_t edge = 0; edge < exact.transitions[0].size(); ++edge) {
        expect(near(single.transitions[0][edge], exact.transitions[0][edge], kSingle));
    }
    expect(near(viterbi(random.lattice(), with(options, Method::dense)).score, viterbi(random.lattice(), full).score,
                kSingle));
}

void a_call_can_be_refused_or_interrupted(const Options& options) {
    const RandomLattice random = large_lattice(400);
    Options small = options, stopped = with(options, Method::pruned, 2);
    small.memory_limit = 10'000;
    stopped.interrupted = [] { return true; };
    expect(throws<InputError>([&] { viterbi(random.lattice(), small); }));
    expect(throws<Interrupted>([&] { viterbi(random.lattice(), stopped); }));
    expect(throws<Interrupted>([&] { viterbi(std::vector(2, random.lattice()), stopped); }));
    Lattice misshapen = random.lattice();
    misshapen.words[0].output.shape.pop_back();
    expect(throws<InputError>([&] { forward_backward(misshapen, options); }));
}

}  // namespace

int main() try {
    for (const std::string& kernel : kernel_names()) {
        Options options;
        options.kernel = kernel;
        tiny_lattices_equal_enumeration(options);
        pruned_equals_dense_around_the_vector_widths(options);
        threads_and_checkpoints_change_nothing(options);
        many_threads_on_few_cores_change_nothing(options);
        single_precision_agrees_with_double(options);
        a_call_can_be_refused_or_interrupted(options);
        std::cout << kernel << ": passed" << (has_openmp() ? "\n" : ", without OpenMP\n");
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
