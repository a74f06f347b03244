#include "families/cox.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "families/risk_sets.h"
#include "runtime/runtime.h"
#include "simd/loops.h"

namespace pcridge {
namespace {

// With risks r = w exp(eta), the loss is sum(share log(S - part E)) over its terms, less the
// deaths' w eta. S sums the risks of a term's time, and E those of its deaths. Breslow has a term
// for each time, with no part. Efron has one for each of m deaths, with parts 0, 1 / m, and so on.
class PartialLikelihood {
 public:
  PartialLikelihood(const MatrixView& times, const VectorView& status, const VectorView& weights,
                    bool efron)
      : sets_(times, status), weights_(weights), died_(status.cwiseProduct(weights)) {
    Vector counts = Vector::Zero(sets_.count());
    for (int i = 0; i < status.size(); ++i) {
      if (status[i] == 0) continue;
      deaths_.push_back(i);
      ++counts[sets_.run(i).last];
    }
    const Vector dying = death_sums(weights);
    for (int time = 0; time < counts.size(); ++time) {
      const double count = efron ? counts[time] : 1;
      for (int l = 0; l < count; ++l) {
        terms_.push_back({time, dying[time] / count, l / count});
        saturated_ += dying[time] / count * std::log(dying[time] * (1 - l / count));
      }
    }
    if (static_cast<Index>(terms_.size()) == sets_.count()) deaths_.clear();
  }

  // Its least value, when each time's deaths hold all of its risk.
  double saturated() const { return saturated_; }

  struct Point {
    double loss = std::numeric_limits<double>::infinity();
    Vector risks;
    Vector sums;          // S
    Vector denominators;  // Of each term.
    Vector expected;      // Each row's deaths.
  };

  Point at(const VectorView& eta) const {
    const double top = eta.maxCoeff();
    const double level = top - std::min((top - eta.minCoeff()) / 2, kLargestLogRisk);
    Point point;
    point.risks = eta.array() - level;
    const double deaths = died_.dot(point.risks);
    loops().exponentiate(point.risks.data(), point.risks.size());
    point.risks.array() *= weights_.array();
    point.sums = sets_.sums(point.risks);
    point.denominators = by_term(point.sums, death_sums(point.risks));
    Vector logs = point.denominators;
    loops().logarithm(logs.data(), logs.size());
    point.expected = to_rows(point, point.denominators.cwiseInverse());
    if ((point.sums.array() > kLeastInvertible).all()) {
      point.loss = -deaths;
      for (Index k = 0; k < logs.size(); ++k) point.loss += terms_[k].share * logs[k];
    }
    return point;
  }

  Vector gradient(const Point& point) const { return point.expected - died_; }

  // Each term adds the covariance under its rows' shares of its denominator.
  Vector hessian_times(const Point& point, const VectorView& change) const {
    const Vector moved = point.risks.cwiseProduct(change);
    const Vector means =
        by_term(sets_.sums(moved), death_sums(moved)).cwiseQuotient(point.denominators);
    return point.expected.cwiseProduct(change) -
           to_rows(point, means.cwiseQuotient(point.denominators));
  }

 private:
  struct Term {
    int time;
    double share;
    double part;
  };

  Vector death_sums(const VectorView& values) const {
    Vector sums = Vector::Zero(sets_.count());
    for (const int i : deaths_) sums[sets_.run(i).last] += values[i];
    return sums;
  }

  Vector by_term(const Vector& sums, const Vector& dying) const {
    Vector found(terms_.size());
    for (Index k = 0; k < found.size(); ++k) {
      found[k] = sums[terms_[k].time] - terms_[k].part * dying[terms_[k].time];
    }
    return found;
  }

  // The transpose of by_term(), with each term's share and each row's risk.
  Vector to_rows(const Point& point, const VectorView& values) const {
    Vector whole = Vector::Zero(sets_.count());
    Vector parts = Vector::Zero(sets_.count());
    for (Index k = 0; k < values.size(); ++k) {
      const auto& [time, share, part] = terms_[k];
      whole[time] += share * values[k];
      parts[time] += share * part * values[k];
    }
    Vector totals = sets_.totals(whole);
    for (const int i : deaths_) totals[i] -= parts[sets_.run(i).last];
    return totals.cwiseProduct(point.risks);
  }

  RiskSets sets_;
  Vector weights_;
  Vector died_;
  std::vector<int> deaths_;  // Empty if no term has a part.
  std::vector<Term> terms_;
  double saturated_ = 0;
};

// To be fitted, it adds W mean(eta)^2 / 2, which pins the intercept and is zero at the optimum.
class CoxLoss final : public Loss {
 public:
  CoxLoss(const Data& data, const Family& family, Sample sample, bool efron, bool pinned)
      : Loss(data, family, std::move(sample)),
        partial_(select_rows(data.times, sample_.rows), select_rows(data.y, sample_.rows).col(0),
                 sample_.weights, efron),
        pin_(sample_.weights * (pinned ? 1 / std::sqrt(sample_.weights.sum()) : 0)) {
    saturated_ = partial_.saturated();
  }

  RoundTrip gradient(const Predictors& x, const LinearPath& fits) const override {
    Matrix values = links(x, fits);
    Vector losses(values.cols());
    for_each_column(values, 0, [&](Index m, VectorSpan eta) {
      const double level = pin_.dot(eta);
      const PartialLikelihood::Point point = partial_.at(eta + offset_.col(0));
      losses[m] = point.loss + level * level / 2;
      eta = partial_.gradient(point) + level * pin_;
    });
    return back_through(x, values, std::move(losses));
  }

  RoundTrip curvature(const Predictors& x, const LinearPath& fits) const override {
    Matrix values = links(x, fits);
    const PartialLikelihood::Point point = partial_.at(values.col(0) + offset_.col(0));
    for_each_column(values, 1, [&](Index /*m*/, VectorSpan change) {
      const double level = pin_.dot(change);
      change = partial_.hessian_times(point, change) + level * pin_;
    });
    return back_through(x, values, Vector());
  }

  // An upper bound, which leaves out each row's own share of its risk sets.
  Matrix row_curvatures(const Predictors& x, const LinearPath& fit) const override {
    return partial_.at(values_at(x, fit, sample_.rows).col(0) + offset_.col(0)).expected;
  }

  bool couples_rows() const override { return true; }
  bool has_boundary() const override { return true; }  // Of the range of numbers.
  double least_deviance(double null_deviance, bool is_wide) const override {
    return (is_wide ? kSaturatedCoxShare : kSaturatedShare) * null_deviance;
  }
  Vector starting_intercepts() const override { return Vector::Zero(1); }

 private:
  Matrix links(const Predictors& x, const LinearPath& fits) const {
    require_memory(volume(sample_.rows.size(), fits.slopes.cols()), "the linear predictors");
    return values_at(x, fits, sample_.rows);
  }

  static void for_each_column(Matrix& values, Index first,
                              const std::function<void(Index, VectorSpan)>& task) {
    parallel_for(values.cols() - first, volume(2, kFlopsPerLoss, values.size()),
                 [&](Index m) { task(first + m, values.col(first + m)); });
  }

  RoundTrip back_through(const Predictors& x, const Matrix& values, Vector tally) const {
    RoundTrip trip{Matrix(x.cols(), values.cols()), values.colwise().sum(), std::move(tally)};
    x.transpose_times(sample_.rows, values, trip.product);
    return trip;
  }

  PartialLikelihood partial_;
  Vector pin_;
};

class Cox final : public Family {
 public:
  explicit Cox(bool efron) : efron_(efron) {}

  bool ignores_intercept() const override { return true; }

  std::unique_ptr<Loss> loss(const Data& data, Sample sample) const override {
    return std::make_unique<CoxLoss>(data, *this, std::move(sample), efron_, true);
  }
  std::unique_ptr<Loss> judging_loss(const Data& data, Sample sample) const override {
    return std::make_unique<CoxLoss>(data, *this, std::move(sample), false, false);
  }

  // A fold's own risk sets may be tiny, so it is scored by what it adds to the loss of the others
  // (Verweij and van Houwelingen, 1993).
  std::vector<std::unique_ptr<Loss>> held_out_losses(const Data& data, Index fold) const override {
    std::vector<std::unique_ptr<Loss>> losses;
    losses.push_back(judging_loss(data, data.training_sample(kNoFold)));
    losses.push_back(judging_loss(data, data.training_sample(fold)));
    return losses;
  }

  void to_means(MatrixSpan links) const override {
    links = links.unaryExpr([](double link) { return std::exp(link); });
  }

 private:
  bool efron_;
};

}  // namespace

std::unique_ptr<Family> cox_family(bool efron) { return std::make_unique<Cox>(efron); }

Vector cox_deviances(const MatrixView& times, const VectorView& status, const VectorView& weights,
                     const MatrixView& links) {
  const PartialLikelihood partial(times, status, weights, false);
  Vector found(links.cols());
  parallel_for(links.cols(), volume(2, kFlopsPerLoss, links.size()), [&](Index m) {
    found[m] = 2 * (partial.at(links.col(m)).loss - partial.saturated());
  });
  return found;
}

}  // namespace pcridge
