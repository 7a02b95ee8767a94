#include "team.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

#include "sentrack/lattice.hpp"
#include "sentrack/parallel.hpp"
#include "task_board.hpp"

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace sentrack {
namespace {

constexpr std::chrono::milliseconds kPatience{50};

// Runs body(thread, threads) on each thread. Thread 0 is the caller's.
template <class Body>
void in_parallel([[maybe_unused]] std::size_t threads, const Body& body) {
#ifdef _OPENMP
    // A forked child would wait forever for the parent's OpenMP threads, so they are shut down before each fork.
    static const int registered = pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
    static_cast<void>(registered);
#pragma omp parallel num_threads(static_cast<int>(threads))
    body(static_cast<std::size_t>(omp_get_thread_num()), static_cast<std::size_t>(omp_get_num_threads()));
#else
    body(0, 1);
#endif
}

class Batch {
public:
    Batch(std::size_t count, const Options& options) : options_(options), errors_(count) {}

    void work(bool is_caller, const std::function<void(std::size_t)>& job);
    [[nodiscard]] bool stopped(bool is_caller);
    void rethrow() const;

private:
    const Options& options_;
    std::vector<std::exception_ptr> errors_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> failed_ = false, interrupted_ = false;
    std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::condition_variable idle_;
    std::size_t busy_ = 0;
};

bool Batch::stopped(bool is_caller) {
    if (is_caller && !interrupted_ && options_.interrupted &&
        std::chrono::steady_clock::now() - checked_ >= kPatience) {
        interrupted_ = options_.interrupted();
        checked_ = std::chrono::steady_clock::now();
    }
    return interrupted_;
}

void Batch::work(bool is_caller, const std::function<void(std::size_t)>& job) {
    std::unique_lock lock(mutex_);
    ++busy_;
    lock.unlock();
    while (!failed_ && !stopped(is_caller)) {
        const std::size_t index = next_++;
        if (index >= errors_.size()) {
            break;
        }
        try {
            job(index);
        } catch (...) {
            errors_[index] = std::current_exception();
            failed_ = true;
        }
    }
    lock.lock();
    --busy_;
    idle_.notify_all();
    // Only the caller's thread can detect an interruption, so it polls for one until the other threads are done.
    while (is_caller && !idle_.wait_for(lock, kPatience, [&] { return busy_ == 0; })) {
        static_cast<void>(stopped(true));
    }
}

void Batch::rethrow() const {
    if (interrupted_) {
        throw Interrupted();
    }
    for (std::size_t index = 0; index < errors_.size(); ++index) {
        try {
            if (errors_[index]) {
                std::rethrow_exception(errors_[index]);
            }
        } catch (const InputError& error) {
            throw InputError("lattice " + std::to_string(index) + ": " + error.what());
        }
    }
}

}  // namespace

void Team::check() {
    unchecked_ = 0;
    const auto now = std::chrono::steady_clock::now();
    if (interrupted_ && now - checked_ >= kPatience) {
        checked_ = now;
        if (interrupted_()) {
            throw Interrupted();
        }
    }
}

void Team::touch(std::span<std::byte> memory) {
    constexpr std::size_t kPage = 4096, kShare = std::size_t{2} << 20, kLeastShares = 8;
    const std::size_t shares = memory.size() / kShare;
    run(threads_ > 1 && shares >= kLeastShares ? shares : 0, kShare, [&](std::size_t share, std::size_t /*thread*/) {
        for (std::size_t offset = 0; offset < kShare; offset += kPage) {
            memory[share * kShare + offset] = std::byte{};
        }
    });
}

void Team::with_board(const std::function<void()>& body) {
    TaskBoard board(threads_);
    std::exception_ptr error;
    std::fenv_t callers;
    std::fegetenv(&callers);
    board_ = &board;
    in_parallel(threads_, [&](std::size_t thread, std::size_t /*threads*/) {
        if (thread > 0) {
            // A helper must round and flush as the caller does, and only while it works for the caller.
            std::fesetenv(&callers);
            board.help(thread);
            std::fesetenv(FE_DFL_ENV);
            return;
        }
        try {
            body();
        } catch (...) {
            error = std::current_exception();
        }
        board.dismiss();
    });
    board_ = nullptr;
    if (error) {
        std::rethrow_exception(error);
    }
}

void Team::share(std::size_t count, std::size_t work, const std::function<void(std::size_t, std::size_t)>& task,
                 const std::function<void()>& meanwhile) {
    const auto counted = [&](std::size_t index, std::size_t thread) {
        task(index, thread);
        if (thread == 0) {
            spend(work);
        }
    };
    const auto run_all = [&] { board_->run(count, std::cref(counted), meanwhile); };
    board_ == nullptr ? with_board(run_all) : run_all();
}

void run_batch(std::size_t count, const Options& options, const std::function<void(std::size_t, const Options&)>& job) {
    const auto wanted = static_cast<std::size_t>(std::max(options.threads, 1));
    const bool across = wanted > 1 && 2 * count > wanted;
    Batch batch(count, options);
    const auto work = [&](std::size_t thread, std::size_t /*threads*/) {
        Options own = options;
        own.threads = across ? 1 : options.threads;
        own.interrupted = [&batch, thread] { return batch.stopped(thread == 0); };
        batch.work(thread == 0, [&](std::size_t index) { job(index, own); });
    };
    if (across) {
        in_parallel(std::min(wanted, count), work);
    } else {
        work(0, 1);
    }
    batch.rethrow();
}

void for_each(std::size_t count, const Options& options, const std::function<void(std::size_t, std::size_t)>& task) {
    const std::size_t threads = std::min(static_cast<std::size_t>(std::max(options.threads, 1)), count);
    Batch batch(count, options);
    const auto work = [&](std::size_t thread, std::size_t /*threads*/) {
        batch.work(thread == 0, [&](std::size_t index) { task(index, thread); });
    };
    if (threads > 1) {
        in_parallel(threads, work);
    } else {
        work(0, 1);
    }
    batch.rethrow();
}

}  // namespace sentrack
