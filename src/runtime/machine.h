#pragma once

// What the machine and the environment allow this process.

namespace pcridge {

// `wanted` threads, within OMP_THREAD_LIMIT and R CMD check's limit.
// A forked child gets one.
int allowed_threads(int wanted);

double physical_memory_bytes();

}  // namespace pcridge
