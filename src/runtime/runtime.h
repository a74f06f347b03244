#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "constants/costs.h"
#include "runtime/crew.h"

namespace pcridge {

struct RuntimeOptions {
  // Asked on the calling thread, and only once some loop is worth sharing.
  std::function<int()> threads;
  double memory_bytes = 0;
  int vector_bits = 0;  // The widest instructions allowed.
  // Runs on the calling thread with the share of the work done, and throws to stop the work.
  std::function<void(double)> poll;
  // For the benchmark. If given, parallel loops run on one thread, and report each task's seconds.
  std::function<void(const std::vector<double>&)> time_loop;
};

// What one call into the core may use. It governs its thread, and that thread's workers, for as
// long as it lives.
class Runtime {
 public:
  explicit Runtime(RuntimeOptions options);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  static Runtime& current();
  const RuntimeOptions& options() const { return options_; }

  int threads();
  // Throws if the user has interrupted or another worker has failed.
  void checkpoint();
  void expect_fits(std::ptrdiff_t count) { expected_fits_ = count; }
  void finish_fits(std::ptrdiff_t count) { finished_fits_ += count; }
  void run_in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task);

 private:
  void run_timed(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task) const;

  RuntimeOptions options_;
  Runtime* outer_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_poll_ = std::chrono::steady_clock::now();
  std::atomic<bool> cancelled_{false};
  std::atomic<std::ptrdiff_t> finished_fits_{0};
  std::ptrdiff_t expected_fits_ = 1;
  int threads_ = 0;
  Crew crew_;
};

inline void checkpoint() { Runtime::current().checkpoint(); }

// Runs task(0), ..., task(count - 1), on several threads if `flops` repays starting them and no
// enclosing loop has done so. Callers cut work by size alone, so results never depend on threads.
void parallel_for(std::ptrdiff_t count, double flops,
                  const std::function<void(std::ptrdiff_t)>& task);

// Runs task(first, size) on consecutive blocks that cover `length`.
void parallel_blocks(std::ptrdiff_t length, std::ptrdiff_t block, double flops,
                     const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

// Refuses `doubles` numbers that exceed the memory limit: the system would grant them, and then
// end the process when they were touched.
void require_memory(double doubles, const std::string& purpose);

}  // namespace pcridge
