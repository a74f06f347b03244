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

  // Offers `job`, which must not throw, to at least `size` workers. Any number of them may run it.
  void start(std::size_t size, std::function<void()> job);
  // Withdraws the offer: on a busy machine a worker may be long in coming. Have those who took it
  // finished? Waits for at most a short while.
  bool finish();

 private:
  void serve(std::size_t seen);
  bool wait_until(const std::function<bool()>& ready);
  void announce();

  std::vector<std::thread> workers_;
  std::function<void()> job_;
  std::atomic<std::size_t> jobs_{0};
  std::atomic<bool> offered_{false};
  std::atomic<bool> leaving_{false};
  std::atomic<std::size_t> busy_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace pcridge
