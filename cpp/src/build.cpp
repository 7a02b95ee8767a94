#include "sentrack/build.hpp"

#include <algorithm>
#include <chrono>

#include "kernel_choice.hpp"
#include "sentrack/lattice.hpp"

namespace sentrack {
namespace {

struct Choice {
    std::string name;
    const InstructionSet* kernels;
};

std::vector<Choice> detect() {
    std::vector<Choice> choices;
#ifdef SENTRACK_X86
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
            __builtin_cpu_supports("avx512dq")) {
            choices.push_back({.name = "avx512", .kernels = &avx512_kernels});
        }
        choices.push_back({.name = "avx2", .kernels = &avx2_kernels});
    }
#endif
    choices.push_back({.name = "baseline", .kernels = &baseline_kernels});
    return choices;
}

const std::vector<Choice>& choices() {
    static const std::vector<Choice> found = detect();
    return found;
}

}  // namespace

const InstructionSet& choose_kernels(const std::string& name) {
    std::string known;
    for (const Choice& choice : choices()) {
        if (name.empty() || name == choice.name) {
            return *choice.kernels;
        }
        known += (known.empty() ? "" : ", ") + choice.name;
    }
    throw InputError("this processor has no kernel called \"" + name + "\"; use one of " + known);
}

std::vector<std::string> kernel_names() {
    std::vector<std::string> names;
    for (const Choice& choice : choices()) {
        names.push_back(choice.name);
    }
    return names;
}

std::string_view compiler() { return SENTRACK_COMPILER; }

bool has_openmp() {
#ifdef _OPENMP
    return true;
#else
    return false;
#endif
}

double peak_rate(const std::string& kernel) {
    constexpr std::size_t kRounds = 500'000;
    constexpr int kTries = 30;
    double best = 0;
    for (int attempt = 0; attempt < kTries; ++attempt) {
        const auto start = std::chrono::steady_clock::now();
        const double done = choose_kernels(kernel).spin(kRounds);
        best = std::max(best, done / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

}  // namespace sentrack
