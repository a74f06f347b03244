#include "likelihood/scout.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/lanczos.h"
#include "linear/default_grid.h"

namespace pcridge {
namespace {

// The smallest eigenvalue that matters over the largest, where the rows outnumber the columns well
// enough for it to tell how low a shift must go.
std::optional<double> spectrum_ratio(Reducer& reducer, const Scaling& scaling) {
  if (2 * scaling.penalised.size() > scaling.count) return std::nullopt;
  std::optional<SpectrumEnds> ends;
  reducer.solve(kNoFold, [&](const Problem& problem) {
    ends = problem.system().ends(false);
    return ends.has_value();
  });
  if (!ends) return std::nullopt;
  return std::max(ends->smallest, ends->least_shift / kUnpenalisedShift) / ends->largest;
}

Sample part_of(const Sample& sample, const Eigen::Array<bool, Eigen::Dynamic, 1>& taken) {
  std::vector<int> places;
  for (int i = 0; i < taken.size(); ++i) {
    if (taken[i]) places.push_back(i);
  }
  const Indices chosen = as_indices(places);
  return {chosen.unaryExpr([&](int i) { return sample.rows[i]; }),
          select_rows(sample.weights, chosen)};
}

}  // namespace

Scout::Scout(Reducer& reducer, const Likelihood& whole, const Vector& null, double null_deviance) {
  const Sample& sample = whole.loss().sample();
  const Family& family = whole.loss().family();
  const Index n = sample.rows.size();
  // Only many parameters can overfit far. Unpenalised ones might separate the fewer rows.
  const bool holds_out =
      n >= kLeastScoutedRows && 4 * whole.size() >= n && !whole.basis().can_separate();
  const Eigen::Array<bool, Eigen::Dynamic, 1> held =
      probe_matrix(n, 1, 0).array() < (holds_out ? 2 * kScoutedShare - 1 : -1);
  training_loss_ = family.loss(reducer.data(), part_of(sample, !held));
  training_.emplace(whole.shared_basis(), *training_loss_);
  if (holds_out) {
    held_out_loss_ = family.judging_loss(reducer.data(), part_of(sample, held));
    held_out_.emplace(whole.shared_basis(), *held_out_loss_);
  }
  path_.emplace(*training_, null);
  if (path_->top_curvature() == 0) return;
  top_ = path_->top_curvature();
  const double share = training_loss_->sample().weights.sum() / sample.weights.sum();
  bottom_ = descend(spectrum_ratio(reducer, whole.basis().scaling()), share * null_deviance);
}

double Scout::descend(const std::optional<double>& ratio, double null_deviance) {
  const Scaling& scaling = training_->basis().scaling();
  const Loss& loss = *training_loss_;
  const auto rows = volume(loss.sample().rows.size());
  const double least_deviance =
      loss.least_deviance(null_deviance, 2 * volume(scaling.penalised.size()) > rows);
  const double lowest =
      kNullCurvature * top_ * std::min(ratio.value_or(1), 1 / scaling.x_unevenness);
  // Every direction has come in below this.
  const double weakest = top_ * ratio.value_or(kUnpenalisedShift / scaling.x_unevenness);
  const double step = std::exp(-kFirstSpacing);

  std::vector<double> deviances;
  double best_held_out = std::numeric_limits<double>::infinity();
  Index rises = 0;
  for (double first = top_;; first *= std::pow(step, kScoutsPerPass)) {
    const Vector shifts =
        geometric_sequence(first, first * std::pow(step, kScoutsPerPass - 1), kScoutsPerPass);
    LikelihoodPath::Fits fits;
    try {
      fits = path_->solve(shifts, true);
    } catch (const NoFit&) {
      // The fits have come up against the edge of the means that the link allows.
      if (!loss.has_boundary() || training_->basis().can_separate()) throw;
      return first / step;
    }
    const Vector held_out = held_out_ ? held_out_->evaluate(fits.parameters).losses : Vector();
    for (Index l = 0; l < shifts.size(); ++l) {
      const double deviance = loss.deviance(fits.losses[l]);
      const double before = deviances.empty() ? null_deviance : deviances.back();
      if (!(deviance > least_deviance)) {
        // Just short of where the deviance, taken as a power of the shift, gets there.
        const double along = deviance > 0 && before > least_deviance
                                 ? std::log(before / least_deviance) / std::log(before / deviance)
                                 : 0;
        return shifts[l] * std::pow(step, along - 1.1);
      }
      const bool settled =
          deviances.size() >= 2 && shifts[l] <= kUnpenalisedShift * weakest &&
          deviances[deviances.size() - 2] - deviance <= 10 * kSettledDeviance * deviance;
      if (settled || shifts[l] <= lowest) return shifts[l];
      deviances.push_back(deviance);
      if (!held_out_) continue;

      const double tested = held_out_loss_->deviance(held_out[l]);
      rises = tested > best_held_out ? rises + 1 : 0;
      best_held_out = std::min(best_held_out, tested);
      const bool nothing_to_come = deviance < kLittleLeft * null_deviance ||
                                   (ratio && (*ratio * kNarrowSpectrum > 1 || shifts[l] < weakest));
      if (rises >= 2 && tested > (1 + kOverfitRise) * best_held_out && nothing_to_come)
        return shifts[l];
    }
  }
}

Vector Scout::default_shifts(Index count) const {
  return geometric_sequence(kNullShift * top_, bottom_, count);
}

}  // namespace pcridge
