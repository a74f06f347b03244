#include "runtime/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace pcridge {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

thread_local Runtime* current_runtime = nullptr;
thread_local bool inside_parallel_loop = false;

struct Cancelled : std::exception {};

// glibc's allocator gives large blocks back to the system, and pays to touch them again, until it
// has once freed a larger one. This one is never touched, and so costs nothing.
bool free_a_large_block() {
  constexpr std::size_t kLargestKept = 31 << 20;
  void* volatile const block = std::malloc(kLargestKept);
  std::free(block);
  return true;
}

}  // namespace

Runtime::Runtime(RuntimeOptions options) : options_(std::move(options)), outer_(current_runtime) {
  [[maybe_unused]] static const bool done = free_a_large_block();
  current_runtime = this;
}

Runtime::~Runtime() { current_runtime = outer_; }

Runtime& Runtime::current() { return *current_runtime; }

int Runtime::threads() {
  if (threads_ == 0) threads_ = options_.threads();
  return threads_;
}

void Runtime::checkpoint() {
  if (cancelled_) throw Cancelled();
  if (std::this_thread::get_id() != owner_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_poll_ < kPollInterval) return;
  last_poll_ = now;
  options_.poll(static_cast<double>(finished_fits_) / static_cast<double>(expected_fits_));
}

void Runtime::run_timed(std::ptrdiff_t count,
                        const std::function<void(std::ptrdiff_t)>& task) const {
  std::vector<double> seconds;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const auto start = std::chrono::steady_clock::now();
    task(i);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  options_.time_loop(seconds);
}

void Runtime::run_in_parallel(std::ptrdiff_t count,
                              const std::function<void(std::ptrdiff_t)>& task) {
  std::atomic<std::ptrdiff_t> next{0};
  std::exception_ptr failure;
  const auto guarded = [&](const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure = std::current_exception();
    }
  };
  const auto take_tasks = [&] {
    current_runtime = this;
    inside_parallel_loop = true;
    for (std::ptrdiff_t i = next++; i < count; i = next++) {
      checkpoint();
      task(i);
    }
  };

  guarded([&] {
    inside_parallel_loop = true;
    if (options_.time_loop) return run_timed(count, task);
    crew_.start(std::min<std::ptrdiff_t>(threads(), count) - 1, [&] { guarded(take_tasks); });
    take_tasks();
  });
  // Only this thread may ask about interrupts, so it keeps asking while the others finish.
  while (!crew_.finish()) guarded([&] { checkpoint(); });
  inside_parallel_loop = false;
  cancelled_ = false;  // The caller may catch the failure, and go on.
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::ptrdiff_t count, double flops,
                  const std::function<void(std::ptrdiff_t)>& task) {
  Runtime& runtime = Runtime::current();
  if (count > 1 && flops > kParallelFlops && !inside_parallel_loop) {
    runtime.run_in_parallel(count, task);
    return;
  }
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    if (flops > kParallelFlops) runtime.checkpoint();
    task(i);
  }
}

void parallel_blocks(std::ptrdiff_t length, std::ptrdiff_t block, double flops,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task) {
  parallel_for((length + block - 1) / block, flops,
               [&](std::ptrdiff_t i) { task(i * block, std::min(block, length - i * block)); });
}

void require_memory(double doubles, const std::string& purpose) {
  const double bytes = doubles * sizeof(double);
  const double limit = Runtime::current().options().memory_bytes;
  if (bytes <= limit) return;
  std::ostringstream message;
  message << std::setprecision(4) << "Holding " << purpose << " takes " << bytes / 1e9
          << " GB, but the memory limit is " << limit / 1e9
          << " GB. Use fewer components, penalties or predictors, or summarise the rows with "
             "`moments()`.";
  throw std::runtime_error(message.str());
}

}  // namespace pcridge
