#include "linalg/rank_one.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

#include "linalg/secular_root.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// The roots of 1 = sum z_i^2 / (values_i - mu) have the eigenvectors z_i / (values_i - mu). That
// needs distinct poles with non-zero weights. So a tied pair is rotated until one member holds all
// their weight, and a member without weight is an eigenvector as it stands.
class SecularEquation {
 public:
  // A weight up to negligible[j] counts as none, and a gap up to tie[j] below values[j] too.
  SecularEquation(const VectorView& values, Vector z, const Vector& negligible, const Vector& tie)
      : values_(values) {
    kept_.reserve(z.size());
    for (Index j = 0; j < z.size(); ++j) {
      const Index last = kept_.empty() ? -1 : kept_.back();
      if (std::abs(z[j]) <= negligible[j]) {
        unchanged_.push_back(j);
      } else if (last >= 0 && values[last] - values[j] <= tie[last]) {
        const double length = std::hypot(z[last], z[j]);
        rotations_.push_back({j, last, z[last] / length, z[j] / length});
        unchanged_.push_back(j);
        z[last] = length;
      } else {
        kept_.push_back(static_cast<int>(j));
      }
    }
    // The negated problem's poles ascend, and its update is positive.
    const Eigen::Map<const Indices> kept(kept_.data(), size());
    poles_ = -select_rows(values, kept);
    weights_ = select_rows(z, kept);
    squares_ = weights_.cwiseAbs2();
  }

  Index size() const { return static_cast<Index>(kept_.size()); }
  const Vector& poles() const { return poles_; }
  const Vector& weights() const { return weights_; }

  // Root k, from the largest down. `gaps` receives its distance from each pole.
  std::optional<double> root(Index k, VectorSpan gaps) const {
    const std::optional<double> negated = secular_root(poles_, squares_, k, gaps);
    if (!negated) return std::nullopt;
    return -*negated;
  }

  // The `count` largest of the roots, with vectors weights / gaps, and of the unchanged pairs.
  Eigenpairs assemble(const Vector& roots, const Matrix& gaps, const Vector& weights,
                      Index count) const {
    Eigenpairs pairs{Vector(count), Matrix(values_.size(), count)};
    // The root behind each pair, or for an unchanged pair -1 - its row.
    std::vector<Index> sources(count);
    auto unchanged = unchanged_.begin();
    for (Index k = 0, used = 0; k < count; ++k) {
      const bool is_root = unchanged == unchanged_.end() ||
                           (used < roots.size() && roots[used] > values_[*unchanged]);
      pairs.values[k] = is_root ? roots[used] : values_[*unchanged];
      sources[k] = is_root ? used++ : -1 - *unchanged++;
    }
    parallel_blocks(count, 64, volume(count, size(), 50), [&](Index first, Index width) {
      Vector direction(size());
      for (Index k = first; k < first + width; ++k) {
        auto vector = pairs.vectors.col(k);
        vector.setZero();
        if (sources[k] < 0) {
          vector[-1 - sources[k]] = 1;
        } else {
          direction = weights.cwiseQuotient(gaps.col(sources[k]));
          const double inverse_length = 1 / direction.norm();
          for (Index i = 0; i < size(); ++i) vector[kept_[i]] = inverse_length * direction[i];
        }
        rotate_back(vector);
      }
    });
    return pairs;
  }

 private:
  struct Rotation {
    Index emptied;
    Index filled;
    double cosine;
    double sine;
  };

  void rotate_back(VectorSpan vector) const {
    for (auto turn = rotations_.rbegin(); turn != rotations_.rend(); ++turn) {
      const double filled = vector[turn->filled];
      const double emptied = vector[turn->emptied];
      vector[turn->filled] = turn->cosine * filled - turn->sine * emptied;
      vector[turn->emptied] = turn->sine * filled + turn->cosine * emptied;
    }
  }

  const VectorView& values_;
  std::vector<int> kept_;
  std::vector<Index> unchanged_;
  std::vector<Rotation> rotations_;
  Vector poles_;
  Vector weights_;
  Vector squares_;
};

// The weights for which the computed roots are exact, up to a common factor (Gu and Eisenstat).
// Vectors formed from them are orthogonal.
Vector implied_weights(const SecularEquation& equation, const Matrix& gaps) {
  const Index size = equation.size();
  Vector weights(size);
  parallel_blocks(size, 128, volume(size, size, 50), [&](Index first, Index count) {
    const auto poles = equation.poles().segment(first, count).array();
    Eigen::ArrayXd squares = Eigen::ArrayXd::Ones(count);
    Eigen::ArrayXd distances(count);
    for (Index k = 0; k < size; ++k) {
      distances = poles - equation.poles()[k];
      if (k >= first && k < first + count) distances[k - first] = 1;
      squares *= gaps.col(k).segment(first, count).array() / distances;
    }
    weights.segment(first, count) =
        squares.abs().sqrt() * equation.weights().segment(first, count).array().sign();
  });
  return weights;
}

}  // namespace

void require_eigenvalues(bool found) {
  if (!found) throw std::runtime_error("The eigenvalues of the data could not be found.");
}

std::optional<Eigenpairs> leading_downdated_pairs(const VectorView& values, Vector z, Index count) {
  const SecularEquation equation(values, std::move(z), kTiedEigenvalues * values.cwiseSqrt(),
                                 kTiedEigenvalues * values);
  Vector roots(std::min(count, equation.size()));
  Matrix gaps(equation.size(), roots.size());
  for (Index k = 0; k < roots.size(); ++k) {
    const std::optional<double> root = equation.root(k, gaps.col(k));
    if (!root || (k > 0 && roots[k - 1] - *root < kCloseRoots * std::abs(roots[k - 1]))) {
      return std::nullopt;
    }
    roots[k] = *root;
  }
  return equation.assemble(roots, gaps, equation.weights(), count);
}

Eigenpairs all_downdated_pairs(const VectorView& values, Vector z) {
  const Vector tie = Vector::Constant(values.size(), kEpsilon);
  const Vector negligible = tie / z.norm();
  const SecularEquation equation(values, std::move(z), negligible, tie);
  const Index size = equation.size();
  Vector roots(size);
  Matrix gaps(size, size);
  parallel_blocks(size, 32, volume(size, size, kFlopsPerPole), [&](Index first, Index count) {
    for (Index k = first; k < first + count; ++k) {
      const std::optional<double> root = equation.root(k, gaps.col(k));
      require_eigenvalues(root.has_value());
      roots[k] = *root;
    }
  });
  return equation.assemble(roots, gaps, implied_weights(equation, gaps), values.size());
}

}  // namespace pcridge
