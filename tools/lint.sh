#!/bin/sh
# Fails on bad style, stale generated files, compiler warnings or clang-tidy's findings.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sources=$(ls src/*.cpp src/*/*.cpp | grep -v -e RcppExports -e units/)
units="$(ls src/units/*.cpp src/simd/*.cpp) src/helpers.cpp src/runtime/machine.cpp"
jobs=$(getconf _NPROCESSORS_ONLN)

echo "clang-format"
clang-format --dry-run --Werror $sources src/*.h src/*/*.h tools/platforms/*.cpp

echo "layers"
above="Rcpp|R_ext|bindings/"
for layer in fit tuning validation bounded families likelihood linear reduce data solve linalg simd runtime constants; do
  if grep -E "#include [\"<]($above)" src/$layer/*.[hc]*; then
    echo "src/$layer includes a layer above it." && exit 1
  fi
  above="$above|$layer/"
done

if grep -n 'Route' src/*.[hc]* src/bindings/* src/fit/*.[hc]* src/tuning/*.[hc]* src/bounded/*.[hc]* src/validation/*.[hc]* src/likelihood/*.[hc]* src/linear/*.[hc]*; then
  echo "Only src/reduce may know the routes." && exit 1
fi
if grep -nE '"(m?gaussian|binomial|multinomial|poisson)"' $(ls R/*.R | grep -vE '^R/(family|parsnip)') | grep -v ":#'"; then
  echo "Only R/family*.R may know a family by name." && exit 1
fi

for source in $sources; do
  grep -qE "\"${source#src/}\"| $(basename "${source%.cpp}").o|/$(basename "${source%.cpp}").o" src/units/*.cpp src/Makevars ||
    { echo "$source is in no unit." && exit 1; }
done

echo "compiler warnings"
headers=$(Rscript -e 'folders <- sapply(c("Rcpp", "RcppEigen"), function(name) system.file("include", package = name))' \
  -e 'cat(paste0("-isystem", c(R.home("include"), folders)))')
flags="-std=gnu++17 -DNDEBUG $headers $(sed -n 's/^PKG_CPPFLAGS = -I\./-Isrc/p' src/Makevars)"
echo "$units" | xargs -P "$jobs" -n 1 $(R CMD config CXX17) $flags -fsyntax-only \
  -Wall -Wextra -Wpedantic -Wshadow -Werror

echo "clang-tidy"
echo "$sources" | xargs -P "$jobs" -I FILE clang-tidy --quiet FILE -- $flags 2>"$work/tidy.log" ||
  { cat "$work/tidy.log" && exit 1; }

echo "generated files and lintr"
mkdir "$work/pcridge"
cp -R DESCRIPTION NAMESPACE .lintr R data inst man src tests tools vignettes "$work/pcridge"
(
  cd "$work/pcridge"
  MAKEFLAGS="-j$jobs" Rscript -e 'Rcpp::compileAttributes(); roxygen2::roxygenise()' \
    -e 'found <- lintr::lint_dir(pattern = "[.](R|Rmd)$"); print(found); quit(status = length(found) > 0)' \
    >"$work/r.log" 2>&1 || { tail -n 200 "$work/r.log" && exit 1; }
)
for generated in NAMESPACE man R/RcppExports.R src/RcppExports.cpp; do
  diff -r "$generated" "$work/pcridge/$generated"
done
