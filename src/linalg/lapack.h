#pragma once

// The only calls to R's LAPACK: routines that barely use BLAS, which is often the slow reference.

namespace pcridge::lapack {

void require_success(bool converged);

// Overwrites `diagonal` with the ascending eigenvalues of a symmetric tridiagonal matrix.
void tridiagonal_eigenvalues(int size, double* diagonal, double* off_diagonal);

// The same, with their eigenvectors. Its QR steps suit only small matrices.
void tridiagonal_eigenpairs(int size, double* diagonal, double* off_diagonal, double* vectors);

// Root `index` (from 0) of diag(poles) + rho z z', for ascending poles, unit z and rho > 0.
// `gaps` receives poles - root, up to a factor if the poles are under three. Returns whether it
// converged.
bool secular_root(int size, int index, const double* poles, const double* z, double rho,
                  double* gaps, double& root);

}  // namespace pcridge::lapack
