#include "data/summary.h"

#include <algorithm>
#include <cmath>

#include "linalg/householder.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Writes the weighted, centred rows of [X y] into all but the last row of `block`. That row gets
// the gap to the running mean, which makes C'C grow or shrink by exactly block' block (Chan's
// update), and the running weight and mean move on. `sign` is 1 to add rows and -1 to remove them.
void centre_block(const Data& data, const IndexView& rows, double sign, Summary& summary,
                  MatrixSpan block) {
  const Index count = rows.size();
  const Vector weights = select_rows(data.weights, rows);
  const double weight = weights.sum();
  if (weight == 0) {
    block.setZero();
    return;
  }
  data.x->gather(rows, 0, block.topLeftCorner(count, data.x->cols()));
  block.topRightCorner(count, data.y.cols()) = select_rows(data.y, rows);

  const double before = summary.weight;
  summary.weight += sign * weight;
  const double gap_weight = std::sqrt(before * weight / summary.weight);
  const Vector roots = weights.cwiseSqrt();
  const Vector sums = crossproduct(block.topRows(count), weights);
  for (Index j = 0; j < block.cols(); ++j) {
    const double mean = sums[j] / weight;
    block.col(j).head(count) = (block.col(j).head(count).array() - mean) * roots.array();
    block(count, j) = gap_weight * (mean - summary.mean[j]);
    summary.mean[j] += sign * weight / summary.weight * (mean - summary.mean[j]);
  }
}

void update(const Data& data, const IndexView& rows, double sign, Summary& summary) {
  const Index columns = summary.mean.size();
  // Equal blocks, none much smaller than it pays to be.
  const Index blocks =
      std::max<Index>((2 * rows.size() / rows_per_block(summary.form, columns) + 1) / 2, 1);
  const Index height = (rows.size() + blocks - 1) / blocks;
  require_memory(volume(2, height, columns), "a block of rows");
  Matrix block(whole_chunks(height + 1), columns);
  for (Index first = 0; first < rows.size(); first += height) {
    checkpoint();
    const Index size = std::min(height, rows.size() - first);
    centre_block(data, rows.segment(first, size), sign, summary, block.topRows(size + 1));
    if (sign > 0) {
      summary.absorb(block.topRows(size + 1));
    } else {
      add_gram(Transpose::kLeft, -1, block.topRows(size + 1), summary.scatter);
    }
  }
}

}  // namespace

// Each block also pays for one pass over the scatter, or for factorising it again.
Index rows_per_block(SummaryForm form, Index columns) {
  return std::max(kBlockRows, form == SummaryForm::kTriangle ? 6 * columns : columns / 2);
}

Summary Summary::empty(SummaryForm form, Index columns) {
  return {form, 0, Vector::Zero(columns),
          Matrix::Zero(form == SummaryForm::kTriangle ? 0 : columns, columns)};
}

void Summary::absorb(const MatrixView& rows) {
  if (form == SummaryForm::kCrossProducts) {
    add_gram(Transpose::kLeft, 1, rows, scatter);
    return;
  }
  Matrix stacked(scatter.rows() + rows.rows(), rows.cols());
  stacked.topRows(scatter.rows()) = scatter;
  stacked.bottomRows(rows.rows()) = rows;
  const Index height = triangularize(stacked).size();
  scatter = stacked.topRows(height).triangularView<Eigen::Upper>();
}

void Summary::add_rows(const Data& data, const IndexView& rows) { update(data, rows, 1, *this); }

void Summary::merge(const Summary& other) {
  if (other.weight == 0) return;
  const double share = other.weight / (weight + other.weight);
  const Vector gap = std::sqrt(weight * share) * (other.mean - mean);
  if (form == SummaryForm::kCrossProducts) {
    for (Index j = 0, rest = mean.size(); rest > 0; ++j, --rest) {
      scatter.col(j).tail(rest) += other.scatter.col(j).tail(rest) + gap[j] * gap.tail(rest);
    }
  } else {
    Matrix rows(other.scatter.rows() + 1, mean.size());
    rows.topRows(other.scatter.rows()) = other.scatter;
    rows.bottomRows(1) = gap.transpose();
    absorb(rows);
  }
  mean += share * (other.mean - mean);
  weight += other.weight;
}

bool Summary::remove_rows(const Data& data, const IndexView& rows) {
  if (select_rows(data.weights, rows).sum() > (1 - kLeastRemainingScatter) * weight) return false;
  const Vector before = squares();
  update(data, rows, -1, *this);
  return (squares().array() >= kLeastRemainingScatter * before.array()).all();
}

Vector Summary::squares() const {
  if (form == SummaryForm::kCrossProducts) return scatter.diagonal();
  return scatter.colwise().squaredNorm();
}

std::optional<Vector> Summary::squared_norms(const MatrixView& contrasts,
                                             const VectorView& intercepts) const {
  const Vector bias = crossproduct(contrasts, mean) - intercepts;
  Vector norms = weight * bias.cwiseAbs2();
  if (form == SummaryForm::kTriangle) {
    return norms + product(scatter, contrasts).colwise().squaredNorm().transpose();
  }
  Matrix symmetric = scatter;
  mirror_lower_triangle(symmetric);
  norms += product(symmetric, contrasts).cwiseProduct(contrasts).colwise().sum().transpose();
  const Vector terms = crossproduct(contrasts.cwiseAbs2(), squares());
  if ((norms.array() < kLeastErrorShare * terms.array()).any()) return std::nullopt;
  return norms;
}

}  // namespace pcridge
