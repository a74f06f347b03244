#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pcridge {

// The worker threads of one call into the core. They start when first needed and are joined when
// it ends, so none is alive at a fork; in between they serve loops too short to start threads for.
class Crew {
 public:
  Crew() = default;
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  // Every worker, of at least `size`, runs `job`, which must not throw.
  void start(std::size_t size, std::function<void()> job);
  // Have they all finished? Waits for at most a short while.
  bool finish();

 private:
  void serve(std::size_t served);
  bool wait_until(const std::function<bool()>& ready);
  void announce();

  std::vector<std::thread> workers_;
  std::function<void()> job_;  // Empty tells the workers to leave.
  std::atomic<std::size_t> jobs_{0};
  std::atomic<std::size_t> busy_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace pcridge
