#include "runtime/machine.h"

#include <strings.h>
#include <unistd.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include <algorithm>
#include <cstdlib>

namespace pcridge {
namespace {

const auto loading_process = getpid();

}  // namespace

int allowed_threads(int wanted) {
  constexpr long kMostThreads = 1024;
  if (getpid() != loading_process) return 1;
  const char* const openmp = std::getenv("OMP_THREAD_LIMIT");
  const char* const check = std::getenv("_R_CHECK_LIMIT_CORES_");
  const long limit = openmp != nullptr ? std::strtol(openmp, nullptr, 10) : 0;
  const bool checking = check != nullptr && *check != '\0' && strcasecmp(check, "false") != 0;
  return static_cast<int>(
      std::min({long{wanted}, limit > 0 ? limit : kMostThreads, checking ? 2 : kMostThreads}));
}

double physical_memory_bytes() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
#else
  static const double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return bytes;
#endif
}

}  // namespace pcridge
