// Hands out the tasks of one short parallel step after another, with no barrier. The caller waits only for tasks that
// have begun, so a thread that the system has put aside on a busy machine holds nothing up.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "memory.hpp"

namespace sentrack {

class TaskBoard {
public:
    using Task = std::function<void(std::size_t, std::size_t)>;

    explicit TaskBoard(std::size_t threads) : shares_(threads) {}

    // Runs task(index, thread) for each index below `count`, on any threads in `help`, and on thread 0 once that has
    // called meanwhile(). Only thread 0 may throw, and the remaining tasks are then abandoned.
    void run(std::size_t count, const Task& task, const std::function<void()>& meanwhile) {
        task_ = &task;
        for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
            shares_[thread].next = count * thread / shares_.size();
            shares_[thread].end = count * (thread + 1) / shares_.size();
        }
        open_ = ++steps_;
        try {
            meanwhile();
            take_tasks(0);
        } catch (...) {
            close();
            throw;
        }
        close();
    }

    // Takes tasks of each step, until `dismiss` is called.
    void help(std::size_t thread) {
        for (std::size_t step = 0; !is_dismissed_;) {
            wait_until([&] { return open_ > step || is_dismissed_; });
            // A helper is counted before it looks, so the caller cannot set up another step while it reads this one.
            ++helping_;
            if (const std::size_t open = open_; open > step) {
                step = open;
                take_tasks(thread);
            }
            --helping_;
        }
    }

    void dismiss() { is_dismissed_ = true; }

private:
    // A thread's own tasks are neighbours, so much of what it wrote in the last step is still in its cache.
    struct alignas(kCacheLine) Share {
        std::atomic<std::size_t> next;
        std::size_t end = 0;
    };

    // Steps follow within microseconds, which is too soon to sleep. A longer wait offers the core to other work.
    static void wait_until(const auto& is_over) {
        constexpr int kSpins = 200;
        for (int spins = 0; !is_over(); spins = std::min(spins + 1, kSpins)) {
            if (spins == kSpins) {
                std::this_thread::yield();
            }
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
    }

    // Takes this thread's own tasks, and then what is left of the others'.
    void take_tasks(std::size_t thread) {
        for (std::size_t turn = 0; turn < shares_.size(); ++turn) {
            Share& share = shares_[(thread + turn) % shares_.size()];
            while (open_ > 0 && share.next < share.end) {
                if (const std::size_t index = share.next++; index < share.end) {
                    (*task_)(index, thread);
                }
            }
        }
    }

    void close() {
        open_ = 0;
        wait_until([&] { return helping_ == 0; });
    }

    std::vector<Share> shares_;
    const Task* task_ = nullptr;
    std::size_t steps_ = 0;
    std::atomic<std::size_t> open_ = 0;  // the number of the step in progress, or 0
    std::atomic<std::size_t> helping_ = 0;
    std::atomic<bool> is_dismissed_ = false;
};

}  // namespace sentrack
