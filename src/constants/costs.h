#pragma once

#include <cstddef>

// The cost model: what is worth doing, and how work is cut. None of it sets a result's accuracy.
// "Flops" are operations of a dense product in cache; "doubles" are numbers held.

namespace pcridge {

// What things take, in flops.
constexpr double kParallelFlops = 3e6;       // Starting a thread.
constexpr double kFlopsPerRead = 16;         // Reading a number from memory.
constexpr double kFlopsPerSparseEntry = 32;  // An indexed multiplication.
constexpr double kFlopsPerPole = 200;        // Finding a secular root, for each pole.
constexpr double kFlopsPerLoss = 200;        // A row's loss and its derivative.
constexpr double kLeastFlopsPerFold = 2e5;   // Setting a fold up.
constexpr double kKrylovFlops = 5000;        // A Krylov solve, for each stored number.
constexpr double kLikelihoodFlops = 6000;    // A path of likelihood fits, for each stored number.
constexpr double kNegligibleFlops = 1e9;     // Not worth an iteration to avoid.
constexpr std::ptrdiff_t kDenseStepFlops = 10;  // A Krylov step over dense data, for each number.
constexpr double kColumnsPerReading = 3;        // Reading the data, in columns multiplied by them.

// Blocks that stay in cache.
constexpr std::ptrdiff_t kBlockRows = 256;
constexpr std::ptrdiff_t kBlockColumns = 256;
constexpr std::ptrdiff_t kProductTile = 256;  // Packing a tile is a small part of multiplying it.
constexpr std::ptrdiff_t kReflectorPanel = 32;
constexpr std::ptrdiff_t kTridiagonalPanel = 16;
constexpr std::ptrdiff_t kNarrowForReflectors = 26;  // Below it, one by one beats a product.
constexpr std::ptrdiff_t kUnblocked = 128;           // Tridiagonalised column by column.
constexpr std::ptrdiff_t kUndivided = 14;            // A tridiagonal matrix left to LAPACK.

// The columns or rows of one parallel task.
constexpr std::ptrdiff_t kReflectedPerTask = 128;
constexpr std::ptrdiff_t kGramColumnsPerTask = 96;
constexpr std::ptrdiff_t kUpdatedPerTask = 48;
constexpr std::ptrdiff_t kFittedRowsPerTask = 4096;

// Lanes are partial sums. Clearing and adding one should be a few percent of filling it.
constexpr double kMostLanes = 32;
constexpr double kLeastLaneFlops = 2e6;
constexpr double kFlopsPerHeld = 1000;
constexpr double kMostHeld = 4e6;
constexpr double kHandOver = 6;  // A short pass also feels each sum's move between cores' caches.

// What folds share.
constexpr std::ptrdiff_t kMostSummaries = 20;
constexpr double kFreeSummaryDoubles = 4e6;
constexpr std::ptrdiff_t kMostWaitingFolds = 20;
constexpr std::ptrdiff_t kLargestDowndate =
    5000;  // The small side, all of whose components it needs.

// Routes.
constexpr std::ptrdiff_t kLargestSparseSide = 10000;    // For reducing in dense blocks.
constexpr double kLargestSparseCopy = 3e7;              // Cells, for a dense copy.
constexpr std::ptrdiff_t kLargestDenseFallback = 2000;  // Beyond it, iterate to the end.
constexpr std::ptrdiff_t kLargestSpectrum = 1500;       // Beyond it, Krylov sets the default grid.
constexpr std::ptrdiff_t kNearlySquare = 80;  // Sides within one part in this many go to the SVD.
constexpr std::ptrdiff_t kKernelRowsPerTrainingRow = 3;  // A kernel also holds the test rows.

// A few principal components come with all the singular values up to this small side, and beyond it
// where the long side is so many times longer that forming the system took most of the time.
constexpr std::ptrdiff_t kLargestCompleteSide = 500;
constexpr std::ptrdiff_t kRowsPerCheapValue = 50;

// Krylov runs.
constexpr std::ptrdiff_t kFewestUsefulSteps = 60;
constexpr std::ptrdiff_t kFirstGridSteps = 10;
constexpr std::ptrdiff_t kMostGridSteps = 300;
constexpr std::ptrdiff_t kMostImplicitSteps = 20000;
// Keeping a longer basis orthogonal would cost more than the sparse products that it saves.
constexpr std::ptrdiff_t kImplicitCapacity = 100;
constexpr double kMostBasisDoubles = 6e7;

// Likelihood fits.
constexpr std::ptrdiff_t kFirstHessianRank = 40;
constexpr double kMostHessianDoubles = 8e6;
constexpr std::ptrdiff_t kLeastStepsPerHessian = 5;
constexpr std::ptrdiff_t kMostNewtonSteps = 3000;
constexpr std::ptrdiff_t kMostSecants = 12;
constexpr std::ptrdiff_t kMostBatchDoubles = 800000;  // Each fit in a batch keeps its own secants.
constexpr double kLargestScores = 2.5e7;
// Anchors are solved first, at least this far apart in log(shift). The fits between them are then
// interpolated from the anchors within reach, a ratio of shifts, and need only a step or two.
constexpr double kAnchorSpacing = 0.3;
constexpr double kInterpolationReach = 10;

}  // namespace pcridge
