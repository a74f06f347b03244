#!/bin/sh
# R CMD check --as-cran, offline, with whichever R is first on the path. Fails on a warning.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN)"
# Debugging symbols would be most of the installed size.
echo 'CXX17FLAGS = -O2' >Makevars
export R_MAKEVARS_USER="$work/Makevars"
R CMD build "$root"
# R asks a list of packages whether those that are named are orphaned, so it gets an empty one.
mkdir -p web/packages
Rscript -e 'saveRDS(data.frame(Package = "", Maintainer = "")[0, ], "web/packages/packages.rds")'
export R_CRAN_WEB="file://$work"
NOT_CRAN=true _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false \
  R CMD check --as-cran --no-manual pcridge_*.tar.gz
tail -n 12 pcridge.Rcheck/tests/testthat.Rout
! grep -E '^Status:.*(ERROR|WARNING)' pcridge.Rcheck/00check.log
