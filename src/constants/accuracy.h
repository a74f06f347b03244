#pragma once

#include <limits>

// The thresholds on which the promise of eight digits, and the default grid, rest.

namespace pcridge {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kRounding = 16 * kEpsilon;  // What a few arithmetic steps leave in a number.

// The range of numbers.
constexpr double kUnderflow = 1e-305;
constexpr double kLeastInvertible = 1e-290;
constexpr double kLargestShift = 1e300;
constexpr double kLargestSquarable = 1e100;  // Leaves room for sums of squares.

// Cross-products square the condition number: beyond this ratio of the largest eigenvalue to the
// smallest that matters, they no longer give eight digits.
constexpr double kMostCondition = 1e7;
// A downdate may cost four more digits, so it starts from a decomposition that has them.
constexpr double kMostDowndatedCondition = 1e4;
// Whitening the unpenalised columns multiplies rounding errors by their condition number.
constexpr double kMostUnpenalisedCondition = 1e3;
// An eigenvector's error is the matrix's rounding error over the gap to the next eigenvalue. Near
// the top of the spectrum an SVD would do no better, so only lower gaps count.
constexpr double kMostOverGap = 1e9;
constexpr double kNearTop = 1e2;
// Eigenvalues of a'a within this ratio of the largest keep about twelve digits.
constexpr double kTierRatio = 1e-4;

// Relative gaps that count as none.
constexpr double kTiedEigenvalues = 1e-12;
constexpr double kTiedLoadings = 1e-10;
constexpr double kCloseRoots = 1e-6;
constexpr double kTiedShares = 1e-7;  // Its square is lost to rounding.

// The least share that a subtraction may leave.
constexpr double kLeastRemainingScatter = 0.25;  // Of a summary without a fold: two bits.
constexpr double kLeastDowndated = 1e-2;         // Of anything without a row: two digits.
constexpr double kLeastResidualShare = 1e-4;     // Of y'y.
constexpr double kLeastErrorShare = 1e-5;  // Of a quadratic form's terms, whose errors are random.

// Of a row's squares, what rounding leaves outside components that span it.
constexpr double kSpannedShare = 1e-22;

// When iterations stop, as relative errors.
constexpr double kKrylovError = 1e-12;
constexpr double kCertainError = 1e-10;       // A bound from the residual.
constexpr double kRoundReduction = 1e-4;      // Of the residual, in one round of refinement.
constexpr double kProbeReduction = 1e-11;     // Of the residual, to meet every direction.
constexpr double kRefinedChange = 2e-9;       // A further round would change nothing.
constexpr double kMostRoundingChange = 1e-7;  // Where rounds no longer help.
constexpr double kClosedGap = 1e-6;           // The error of a projection, before it is squared.
constexpr double kLeastNovelty = 1e-13;       // Of a solution beside the span of the others.
constexpr double kLeastPivot = 1e-12;         // Of a column's squares.
constexpr double kRootWidth = 1e-13;          // Of the bracket around a shift.
constexpr double kAdjointError = 1e-5;        // Of a gradient in the blocks' penalties.
constexpr double kMostRefinedStep = 1e-4;
constexpr double kNearPredictors = 0.05;  // Linear predictors this close have the same Hessian.
constexpr double kStepTolerance = 5e-10;
constexpr double kGradientTolerance = 2e-9;   // The last step, which goes unchecked, may double it.
constexpr double kMostAllowance = 1e3;        // By which a stale Hessian may understate a step.
constexpr double kVanishedCurvature = 1e-11;  // Of its first value: the classes are separable.

// Line searches.
constexpr double kSufficientDecrease = 1e-4;  // Of what the slope promises.
constexpr double kLevelValues = 1e-11;        // Their relative difference.
constexpr double kMostOvershoot = 0.8;        // The slope after a step, over that before it.

// Leave-one-out with rescaling.
constexpr double kMostRescaling = 0.5;  // Of a column's variance, for its series to converge.
constexpr double kSeriesError = 2e-10;  // A bound on the terms left out, or interpolated badly.
// A larger change comes from few columns, for which that bound is tight, so it gets a lower one.
constexpr double kDiffuseRescaling = 0.02;
constexpr double kLeastInterpolationError = 1e-12;
constexpr double kHarderPole = 15;          // To interpolate, for each order beyond the first.
constexpr double kEigenvectorError = 1e-9;  // An estimate of the next correction.
constexpr double kMostEigenvectorMove = 0.5;
constexpr double kInverseOffset = 1e-7;  // Keeps inverse iteration from a singular matrix.

constexpr double kLeastOwnCurvature = 1e-2;  // Of a row, over its expected one.
// Where a link's lesser share is about to underflow: minus its logarithm, and the normal quantile.
constexpr double kFarLogShare = 450;
constexpr double kFarProbit = 30;
constexpr double kLargestLogRisk = 600;  // Leaves room for weights, and for sums of risks.

// Fits within limits.
constexpr double kLeastExactPivot = 1e-5;  // Of its diagonal entry.
constexpr double kStalledStep = 1e-14;     // Of the parameters.
constexpr double kClassDamping = 1e-9;     // Of the diagonal.
constexpr double kIdleGain = 1e-19;        // Of the loss.

constexpr double kLeastValidatedShare = 1e-5;  // Of a class, in a validated deviance.

// REML is searched this far beyond the spectrum, where it is flat to eight digits, in strides that
// are shorter than any share takes to change.
constexpr double kRemlReach = 1e8;
constexpr double kRemlStride = 2.5;
// A block whose trace is this share of its shift is as good as left out.
constexpr double kLeastBlockTrace = 1e-6;
constexpr double kLeastComplement = 1e-12;  // Of a row's leverage, in the search for blocks.
// Of its trace, added to a kernel's diagonal so that it has a Cholesky factor.
constexpr double kKernelJitter = 1e-13;

// The default grid, as multiples of the largest and the smallest eigenvalue or curvature.
constexpr double kNullShift = 1e3;
constexpr double kUnpenalisedShift = 1e-2;
constexpr double kSharedGridMargin = 10;
constexpr double kLeastExplained = 1e-12;  // By a direction that counts, as a share of all.
constexpr double kLeastNoiseAllowance = 1e-9;
constexpr double kSettledDeviance = 1e-3;  // The share of it that the least shift may still add.
constexpr double kLeastDeviance = 1e-12;   // Of the null deviance, for data without noise.
constexpr double kNullCurvature = 1e-14;   // Of the largest.
// It ends before the deviance falls below this share of the null deviance. Large counts can get
// there on their signal, so it must also be far below the noise's one for each row.
constexpr double kSaturatedShare = 1e-3;
constexpr double kSaturatedPerRow = 0.1;
// Even a perfect order of deaths leaves much of a partial likelihood's deviance, until the risks
// are vastly apart.
constexpr double kSaturatedCoxShare = 0.3;
// Or once the deviance of held-out rows has risen by this share. Something must show that no weak
// direction is yet to come: a narrow spectrum, or little left of the null deviance.
constexpr double kOverfitRise = 0.05;
constexpr double kNarrowSpectrum = 1e3;
constexpr double kLittleLeft = 0.25;
constexpr double kScoutError = 1e-4;  // Of the deviance.

}  // namespace pcridge
