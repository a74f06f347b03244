#include "runtime/crew.h"

#include <chrono>
#include <utility>

namespace pcridge {

Crew::~Crew() {
  leaving_ = true;
  announce();
  for (std::thread& worker : workers_) worker.join();
}

void Crew::start(std::size_t size, std::function<void()> job) {
  while (workers_.size() < size) workers_.emplace_back(&Crew::serve, this, jobs_.load());
  job_ = std::move(job);
  offered_ = true;
  ++jobs_;
  announce();
}

bool Crew::finish() {
  offered_ = false;
  return wait_until([&] { return busy_ == 0; });
}

void Crew::serve(std::size_t seen) {
  while (!leaving_) {
    if (!wait_until([&] { return jobs_ != seen || leaving_; })) continue;
    seen = jobs_;
    // Counted before looking, so that finish() either waits for this worker or turns it away.
    ++busy_;
    if (offered_) job_();
    if (--busy_ == 0) announce();
  }
}

// Waking a sleeping thread takes as long as a whole Krylov step, so it first stays awake a little.
// It does not yield: on a busy machine that would cost it a whole time slice.
bool Crew::wait_until(const std::function<bool()>& ready) {
  constexpr std::chrono::microseconds kAwake{200};
  constexpr std::chrono::milliseconds kAsleep{50};
  const auto until = std::chrono::steady_clock::now() + kAwake;
  while (std::chrono::steady_clock::now() < until) {
    if (ready()) return true;
  }
  std::unique_lock<std::mutex> lock(mutex_);
  return changed_.wait_for(lock, kAsleep, ready);
}

// Taking the lock orders the change before any sleeper's last look at it.
void Crew::announce() {
  const std::lock_guard<std::mutex> lock(mutex_);
  changed_.notify_all();
}

}  // namespace pcridge
