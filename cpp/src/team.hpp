// Runs the work of one library call on several threads, and checks whether the caller has interrupted it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <span>

#include "sentrack/options.hpp"

namespace sentrack {

class TaskBoard;

class Team {
public:
    explicit Team(const Options& options)
        : threads_(static_cast<std::size_t>(std::max(options.threads, 1))), interrupted_(options.interrupted) {}

    [[nodiscard]] std::size_t threads() const { return threads_; }

    // Touches the pages of a large new buffer in parallel, so that no thread later waits for another's page fault.
    void touch(std::span<std::byte> memory);

    // Returns pass(), which takes `frames` steps over a grid of `nodes`. If that is large enough to share, the other
    // threads stand by throughout, instead of being woken for each call of `run`.
    template <class Pass>
    auto standing_by(double nodes, std::size_t frames, const Pass& pass) {
        if (threads_ == 1 || nodes < kNodesWorthSharing || nodes * static_cast<double>(frames) < kNodesWorthWaking) {
            return pass();
        }
        decltype(pass()) result;
        with_board([&] { result = pass(); });
        return result;
    }

    // Notes roughly `work` operations, and now and then throws Interrupted if the caller wants to stop.
    void spend(std::size_t work) {
        unchecked_ += work;
        if (unchecked_ > kWorkBetweenChecks) {
            check();
        }
    }

    // Runs task(index, thread) for each index below `count`. A task takes about `work` operations and must not throw.
    // The caller's thread first calls meanwhile(), which no task may depend on.
    template <class Task, class Meanwhile = void (*)()>
    void run(std::size_t count, std::size_t work, const Task& task, const Meanwhile& meanwhile = [] {}) {
        if (threads_ > 1 && count > 1 && count * work > (board_ == nullptr ? kWorkWorthWaking : kWorkWorthSharing)) {
            share(count, work, std::cref(task), std::cref(meanwhile));
            return;
        }
        meanwhile();
        for (std::size_t index = 0; index < count; ++index) {
            task(index, 0);
            spend(work);
        }
    }

private:
    static constexpr std::size_t kWorkBetweenChecks = 200'000, kWorkWorthSharing = 100'000,
                                 kWorkWorthWaking = 1'000'000;
    static constexpr double kNodesWorthSharing = 30'000, kNodesWorthWaking = 1'000'000;

    void check();
    void with_board(const std::function<void()>& body);
    void share(std::size_t count, std::size_t work, const std::function<void(std::size_t, std::size_t)>& task,
               const std::function<void()>& meanwhile);

    std::size_t threads_;
    std::function<bool()> interrupted_;
    TaskBoard* board_ = nullptr;  // while the other threads stand by
    std::size_t unchecked_ = 0;
    std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
};

// Runs job(index, options) for each index below `count`. If there are enough jobs, each gets a single thread. An
// InputError is rethrown with its job's index. If several jobs fail, the lowest index is reported.
void run_batch(std::size_t count, const Options& options, const std::function<void(std::size_t, const Options&)>& job);

}  // namespace sentrack
