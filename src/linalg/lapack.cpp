#include "linalg/lapack.h"

#include <cstddef>
#include <stdexcept>
#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace pcridge::lapack {

void require_success(bool converged) {
  if (!converged) throw std::runtime_error("LAPACK could not find the eigenvalues of the data.");
}

void tridiagonal_eigenvalues(int size, double* diagonal, double* off_diagonal) {
  int info = 0;
  F77_CALL(dsterf)(&size, diagonal, off_diagonal, &info);
  require_success(info == 0);
}

void tridiagonal_eigenpairs(int size, double* diagonal, double* off_diagonal, double* vectors) {
  std::vector<double> work(2 * static_cast<std::size_t>(size));
  int info = 0;
  F77_CALL(dsteqr)("I", &size, diagonal, off_diagonal, vectors, &size, work.data(), &info FCONE);
  require_success(info == 0);
}

bool secular_root(int size, int index, const double* poles, const double* z, double rho,
                  double* gaps, double& root) {
  int position = index + 1;
  int info = 0;
  F77_CALL(dlaed4)(&size, &position, poles, z, gaps, &rho, &root, &info);
  // For one or two poles LAPACK leaves the eigenvector in `gaps`.
  for (int i = 0; size < 3 && i < size; ++i) gaps[i] = z[i] / gaps[i];
  return info == 0;
}

}  // namespace pcridge::lapack
