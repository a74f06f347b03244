#include "linalg/lapack.h"

#include <cstddef>
#include <stdexcept>
#include <vector>

#define USE_FC_LEN_T
#include <R_ext/Lapack.h>

namespace pcridge::lapack {
namespace {

void require_success(int info) {
  if (info != 0) throw std::runtime_error("LAPACK could not find the eigenvalues of the data.");
}

}  // namespace

void tridiagonal_eigenvalues(int size, double* diagonal, double* off_diagonal) {
  int info = 0;
  F77_CALL(dsterf)(&size, diagonal, off_diagonal, &info);
  require_success(info);
}

void tridiagonal_eigenpairs(int size, double* diagonal, double* off_diagonal, double* values,
                            double* vectors) {
  int work_size = 20 * size;
  int integer_work_size = 10 * size;
  std::vector<double> work(work_size);
  std::vector<int> integer_work(integer_work_size);
  std::vector<int> support(2 * static_cast<std::size_t>(size));
  double no_bound = 0;
  int found = 0;
  int info = 0;
  F77_CALL(dstevr)
  ("V", "A", &size, diagonal, off_diagonal, &no_bound, &no_bound, &size, &size, &no_bound, &found,
   values, vectors, &size, support.data(), work.data(), &work_size, integer_work.data(),
   &integer_work_size, &info FCONE FCONE);
  require_success(info);
}

bool tridiagonal_eigenvectors(int size, const double* diagonal, const double* off_diagonal,
                              int count, const double* values, double* vectors) {
  std::vector<int> one_block(size, 1);
  std::vector<int> block_end(size, size);
  std::vector<double> work(5 * static_cast<std::size_t>(size));
  std::vector<int> integer_work(size);
  std::vector<int> failed(count);
  int info = 0;
  F77_CALL(dstein)
  (&size, diagonal, off_diagonal, &count, values, one_block.data(), block_end.data(), vectors,
   &size, work.data(), integer_work.data(), failed.data(), &info);
  return info == 0;
}

bool secular_root(int size, int index, const double* poles, const double* z, double rho,
                  double* gaps, double& root) {
  int position = index + 1;
  int info = 0;
  F77_CALL(dlaed4)(&size, &position, poles, z, gaps, &rho, &root, &info);
  return info == 0;
}

}  // namespace pcridge::lapack
