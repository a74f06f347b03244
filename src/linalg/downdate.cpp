#include "linalg/downdate.h"

#include <cmath>
#include <vector>

#include "linalg/lapack.h"

namespace pcridge {
namespace {

constexpr double kTie = 1e-12;
constexpr double kCloseRoots = 1e-6;

struct Rotation {
  Index emptied;
  Index filled;
  double cosine;
  double sine;
};

// The secular equation needs distinct poles with non-zero weights. A tied pair is rotated so that
// one member holds all their weight; a member without weight is an eigenvector as it stands.
struct Deflation {
  std::vector<Index> poles;
  std::vector<Index> unchanged;
  std::vector<Rotation> rotations;
};

Deflation deflate(const VectorView& values, Vector& z) {
  Deflation deflation;
  deflation.poles.reserve(z.size());
  for (Index j = 0; j < z.size(); ++j) {
    if (z[j] * z[j] <= kTie * kTie * values[j]) {
      deflation.unchanged.push_back(j);
      continue;
    }
    const Index last = deflation.poles.empty() ? -1 : deflation.poles.back();
    if (last >= 0 && values[last] - values[j] <= kTie * values[last]) {
      const double length = std::hypot(z[last], z[j]);
      deflation.rotations.push_back({j, last, z[last] / length, z[j] / length});
      deflation.unchanged.push_back(j);
      z[last] = length;
    } else {
      deflation.poles.push_back(j);
    }
  }
  return deflation;
}

}  // namespace

// The roots of 1 = sum z_i^2 / (values_i - mu) have the eigenvectors z_i / (values_i - mu).
// LAPACK solves the negated problem, whose poles ascend and whose update is positive.
std::optional<Eigenpairs> downdated_eigenpairs(const VectorView& values, Vector z, Index count) {
  const Deflation deflation = deflate(values, z);
  const int size = static_cast<int>(deflation.poles.size());
  if (size < 3) return std::nullopt;
  Vector poles(size);
  Vector weights(size);
  for (int i = 0; i < size; ++i) {
    poles[i] = -values[deflation.poles[i]];
    weights[i] = z[deflation.poles[i]];
  }
  const double rho = weights.squaredNorm();
  weights /= std::sqrt(rho);

  Eigenpairs pairs{Vector(count), Matrix::Zero(values.size(), count)};
  Vector gaps(size);
  Vector direction(size);
  double root = 0;
  int solved = 0;
  int used = 0;
  auto unchanged = deflation.unchanged.begin();
  for (Index k = 0; k < count; ++k) {
    if (solved == used && solved < size) {
      const double previous = root;
      if (!lapack::secular_root(size, solved, poles.data(), weights.data(), rho, gaps.data(),
                                root) ||
          (solved > 0 && root - previous < kCloseRoots * std::abs(previous))) {
        return std::nullopt;
      }
      ++solved;
    }
    if (unchanged != deflation.unchanged.end() && (used == size || values[*unchanged] >= -root)) {
      pairs.values[k] = values[*unchanged];
      pairs.vectors(*unchanged++, k) = 1;
      continue;
    }
    pairs.values[k] = -root;
    direction = weights.cwiseQuotient(gaps);
    const double inverse_length = 1 / direction.norm();
    for (int i = 0; i < size; ++i) {
      pairs.vectors(deflation.poles[i], k) = inverse_length * direction[i];
    }
    ++used;
  }

  for (auto turn = deflation.rotations.rbegin(); turn != deflation.rotations.rend(); ++turn) {
    const Eigen::RowVectorXd filled = pairs.vectors.row(turn->filled);
    const Eigen::RowVectorXd emptied = pairs.vectors.row(turn->emptied);
    pairs.vectors.row(turn->filled) = turn->cosine * filled - turn->sine * emptied;
    pairs.vectors.row(turn->emptied) = turn->sine * filled + turn->cosine * emptied;
  }
  return pairs;
}

}  // namespace pcridge
