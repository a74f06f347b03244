#pragma once

#include <optional>
#include <vector>

#include "linalg/cholesky.h"
#include "tuning/blocks.h"

namespace pcridge {

// One training set, freed of its unpenalised columns, as a kernel K_b = Z_b Z_b' for each block in
// orthonormal coordinates of its rows. At variances v, its residuals are M^-1 y, where
// M = I + sum(v_b K_b). Any held-out rows follow the `size` coordinates of the training ones.
class BlockKernels {
 public:
  // In the eigenbasis for tall data, and among the rows themselves otherwise. The reducer has the
  // same rows as `data`, without_responses().
  BlockKernels(Reducer& reducer, const Data& data, Index fold, const Blocks& blocks,
               bool with_rows);

  Index size() const { return y.rows(); }
  // Nothing if rounding has swamped I.
  std::optional<Cholesky> factorise(const VectorView& variances) const;
  // Over all the rows: sum(v_b K_b) `right`, and its transpose times `left`.
  Matrix times(const VectorView& variances, const MatrixView& right) const;
  Matrix transpose_times(const VectorView& variances, const MatrixView& left) const;
  // The derivatives in each variance, of tr(left' M right) and of tr(M symmetric).
  Vector forms(const MatrixView& left, const MatrixView& right) const;
  Vector traces(const MatrixView& symmetric) const;

  Matrix y;
  Vector unexplained;  // The squares of each response outside these coordinates.
  Index free_count = 0;

  // The held-out error of fitted values f, in the last rows of the kernels, is
  // total - 2 f'inner + f'gram f. No `gram` stands for the identity.
  struct HeldOut {
    double total = 0;
    Matrix inner;
    std::optional<Matrix> gram;
  } held_out;

  // If wanted `with_rows`: the coordinates' values in the training rows, and what lies outside them
  // of the responses and of each row's own squared norm.
  struct Rows {
    Matrix basis;
    Matrix residuals;
    Vector complements;
  } rows;

 private:
  // A block of few columns is held as Z_b itself.
  struct Part {
    Matrix values;
    bool is_kernel;
  };

  void from_eigenbasis(Reducer& reducer, const Data& data, Index fold, const Blocks& blocks,
                       bool with_rows);
  void from_rows(const Data& data, const Preprocessing& steps, Index fold, const Blocks& blocks,
                 bool with_rows);
  Matrix times(const Part& part, const MatrixView& right) const;

  std::vector<Part> parts_;
  double unit_ = 1;  // Of a variance.
};

bool uses_eigenbasis(const Data& data, Index fold);

}  // namespace pcridge
