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
constexpr double kFlopsPerStep = 1e5;        // A Newton step's own bookkeeping.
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
constexpr std::ptrdiff_t kKernelColumns = 32;
constexpr std::ptrdiff_t kReflectorPanel = 32;
constexpr std::ptrdiff_t kCholeskyPanel = 48;
constexpr std::ptrdiff_t kTridiagonalPanel = 16;
constexpr std::ptrdiff_t kNarrowForReflectors = 26;  // Below it, one by one beats a product.
constexpr std::ptrdiff_t kUnblocked = 128;           // Tridiagonalised column by column.
constexpr std::ptrdiff_t kUndivided = 14;            // A tridiagonal matrix left to QR steps.
constexpr std::ptrdiff_t kMostSecularSteps = 300;
constexpr int kMostRootSteps = 100;
constexpr std::ptrdiff_t kMostStepsPerEigenvalue = 60;

constexpr std::ptrdiff_t kMostDecouplings = 3;  // Of a tier of the SVD from those before it.

// The columns or rows of one parallel task.
constexpr std::ptrdiff_t kReflectedPerTask = 128;
constexpr std::ptrdiff_t kGramColumnsPerTask = 96;
constexpr std::ptrdiff_t kUpdatedPerTask = 48;
constexpr std::ptrdiff_t kFittedRowsPerTask = 4096;
constexpr std::ptrdiff_t kLongInnerProduct = 8192;  // Which is itself cut into tasks.
constexpr std::ptrdiff_t kAddedPerTask = 8192;
constexpr std::ptrdiff_t kEntriesPerTask = 8192;  // Of a sparse matrix.

// Lanes are partial sums. Clearing and adding one should be a few percent of filling it.
constexpr double kMostLanes = 32;
constexpr double kLeastLaneFlops = 2e6;
constexpr double kFlopsPerHeld = 1000;
constexpr double kMostHeld = 4e6;
constexpr double kHandOver = 6;  // A short pass also feels each sum's move between cores' caches.

// With fewer lanes than this, a sparse product goes by columns, which needs none.
constexpr std::ptrdiff_t kFewestSparseLanes = 4;

// Dense data of so many cells are copied into blocks for a solver that reads them again and again.
constexpr double kMostPackedCells = 8e6;
// A pass over this share of the rows might as well go over all of them, in order.
constexpr double kNearlyAllRows = 0.6;

// What folds share.
constexpr std::ptrdiff_t kMostSummaries = 20;
constexpr double kFreeSummaryDoubles = 4e6;
constexpr std::ptrdiff_t kMostWaitingFolds = 20;
constexpr std::ptrdiff_t kFoldsPerPass = 16;
constexpr std::ptrdiff_t kFewestJointSteps = 12;
constexpr double kJointFlops = 8;         // A step of one of those folds, for each dense number.
constexpr double kJointSparseFlops = 16;  // And for each sparse one.
constexpr double kDecomposingFlops = 5;   // Tridiagonalising, over the cube of the size.
constexpr std::ptrdiff_t kLargestDowndate =
    5000;  // The small side, all of whose components it needs.

// Leave-one-out with rescaling, in products with the loadings.
constexpr std::ptrdiff_t kLeastRescaledRows = 100;  // With fewer, each row changes too much.
constexpr double kProductsPerComponent = 8;
constexpr double kProductsPerResponse = 20;
constexpr double kRefitFlops = 50;  // Decomposing a small side, over its cube, at its slower pace.
constexpr std::ptrdiff_t kMostRescalingRounds = 16;
constexpr std::ptrdiff_t kMostShiftNodes = 100;
constexpr std::ptrdiff_t kNodeCandidates = 400;

// A penalty for each response. A block of them should repay gathering x, and leave enough tasks.
constexpr std::ptrdiff_t kFewestResponses = 48;
constexpr std::ptrdiff_t kMostResponses = 240;
constexpr std::ptrdiff_t kResponseTasks = 20;
constexpr double kMostResponseDoubles = 2e6;
constexpr double kMostKeptSums = 2e7;
constexpr double kMostEigenbasisDoubles = 1e7;  // The squares of the sides, in a batch of folds.

// A penalty for each block. Beyond this small side, folds iterate rather than factorise.
constexpr std::ptrdiff_t kLargestBlockSide = 2500;
constexpr double kBlockSteps = 100;   // Of that iteration, for the criterion and its gradient.
constexpr double kClearlyTall = 1.5;  // Rows for each column, at which an eigenbasis is smaller.
constexpr std::ptrdiff_t kMostAdjointSteps = 500;

// Routes.
constexpr std::ptrdiff_t kLargestSparseSide = 10000;    // For reducing in dense blocks.
constexpr double kSmallSparseCopy = 4e6;                // Cells, for a dense copy before iterating.
constexpr double kLargestSparseCopy = 3e7;              // And for one at all.
constexpr std::ptrdiff_t kLargestDenseFallback = 2000;  // Beyond it, iteration goes first.
constexpr std::ptrdiff_t kLargestSpectrum = 1500;       // Beyond it, Krylov sets the default grid.
constexpr std::ptrdiff_t kNearlySquare = 80;  // Sides within one part in this many go to the SVD.
constexpr double kClearlyWide = 1.25;  // Columns for each row, at which Z Z' is well conditioned.
constexpr std::ptrdiff_t kKernelRowsPerTrainingRow = 3;  // A kernel also holds the test rows.

// A few principal components come with all the singular values up to this small side, and beyond it
// where the long side is so many times longer that forming the system took most of the time.
constexpr std::ptrdiff_t kLargestCompleteSide = 500;
constexpr std::ptrdiff_t kRowsPerCheapValue = 50;

// Krylov runs.
constexpr std::ptrdiff_t kFewestUsefulSteps = 60;
constexpr double kStepsPerLeadingStep = 1.5;  // All the pairs, over the first alone.
constexpr std::ptrdiff_t kFirstGridSteps = 10;
constexpr std::ptrdiff_t kShortRunSteps = 300;  // Where a preconditioner promises to do better.
constexpr std::ptrdiff_t kLongRunSteps = 2000;
constexpr double kUnevenColumns = 100;  // The ratio of their squares at which it does promise that.
constexpr std::ptrdiff_t kMostImplicitSteps = 20000;
// Keeping a longer basis orthogonal would cost more than the sparse products that it saves.
constexpr std::ptrdiff_t kImplicitCapacity = 100;
constexpr double kMostBasisDoubles = 6e7;

// Preconditioned solves.
constexpr std::ptrdiff_t kShiftsPerPass = 32;
constexpr std::ptrdiff_t kMostDiagonalSteps = 1000;
constexpr std::ptrdiff_t kMostCholeskySteps = 200;
constexpr std::ptrdiff_t kStepsPerProbeStep = 4;
constexpr std::ptrdiff_t kMostRefinements = 4;
constexpr double kFirstAnchorRatio = 300;
constexpr double kMostFactorEntries = 2e7;
constexpr double kMostFactorFlops = 1e10;
constexpr std::ptrdiff_t kMostRefinedSlopes = 30;  // Of least squares, in twice the precision.

// Fits within limits.
constexpr std::ptrdiff_t kLargestFormedFace = 2000;
constexpr std::ptrdiff_t kSmallFace = 200;      // Formed however few the rows.
constexpr std::ptrdiff_t kBoundedStretch = 32;  // Penalties, which repay a cold start.
constexpr double kClippedGain = 0.05;  // Of a whole step's, at which a clipped one is worth taking.
constexpr std::ptrdiff_t kFirstStride = 8;  // Between the penalties of a first round.
// What Newton's method takes for one penalty, in gradients: beside any Hessian, and without one.
constexpr double kFormedNewtonSteps = 10;
constexpr double kImplicitNewtonSteps = 600;
constexpr std::ptrdiff_t kMostClippedTrials = 8;
constexpr std::ptrdiff_t kMostBoxRounds = 100;
constexpr std::ptrdiff_t kMostBoundedSteps = 200;
// Of one step over the last, which calls for a new Hessian: a Gram matrix, or any other.
constexpr double kStaleContraction = 0.1;
constexpr double kCostlyStaleContraction = 0.4;
constexpr std::ptrdiff_t kMostHalvings = 60;

// Likelihood fits.
constexpr std::ptrdiff_t kFirstHessianRank = 40;
constexpr double kMostOverShift = 30;  // A wide column's typical curvature, for evening them out.
constexpr double kLeastColumnCurvature = 0.05;  // Of what its norm would suggest.
constexpr double kEvenedPerRow = 0.3;           // Wide data's columns that are evened out.
constexpr double kGramShare = 0.25;
constexpr double kUsefulCurvature = 1.5;       // Of a direction, over those that are omitted.
constexpr std::ptrdiff_t kLargestJoint = 200;  // With more parameters, each class starts alone.
constexpr double kMostHessianDoubles = 8e6;
constexpr double kMostHessiansDoubles = 2.4e7;       // For all that a path keeps.
constexpr std::ptrdiff_t kLeastStepsPerHessian = 5;  // Only later ones count as its fault.
constexpr std::ptrdiff_t kMostStepsPerHessian = 50;
constexpr std::ptrdiff_t kPatience = 4;  // With a Hessian whose successor would omit as much.
constexpr std::ptrdiff_t kMostNewtonSteps = 3000;
constexpr std::ptrdiff_t kMostSecants = 12;
constexpr std::ptrdiff_t kFewestSecants = 4;
constexpr std::ptrdiff_t kMostSecantDoubles = 200000;
constexpr std::ptrdiff_t kMostBatchDoubles = 900000;  // Each fit in a batch keeps its own secants.
constexpr std::ptrdiff_t kMostBatchColumns = 96;
constexpr double kLargestScores = 2.5e7;
constexpr double kAlikeSpreads = 2;  // The ratio within which a fold shares the whole data's basis.
// A path is solved first at this spacing in log(shift), which is then halved twice. Each round
// starts from polynomials through so many of the fits before it.
constexpr double kFirstSpacing = 1.2;
constexpr std::ptrdiff_t kMostNodes = 16;
constexpr double kNodeReach = 4.5;  // In log(shift).
// The scout, which finds the end of the default grid.
constexpr std::ptrdiff_t kScoutsPerPass = 4;
constexpr std::ptrdiff_t kLeastScoutedRows = 500;  // For holding some out.
constexpr double kScoutedShare = 0.2;

}  // namespace pcridge
