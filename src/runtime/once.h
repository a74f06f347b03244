#pragma once

#include <functional>
#include <mutex>

namespace pcridge {

// As std::call_once, which on some platforms never wakes its waiters if the task throws, as an
// interrupt makes it do.
class Once {
 public:
  void run(const std::function<void()>& task) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (is_done_) return;
    task();
    is_done_ = true;
  }

 private:
  std::mutex mutex_;
  bool is_done_ = false;
};

}  // namespace pcridge
