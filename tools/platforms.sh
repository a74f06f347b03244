#!/bin/sh
# Checks Windows and ARM from x86-64 Debian, as root. It installs the packages that it needs.
#   sh tools/platforms.sh [compile] [windows] [arm-loops] [arm-tests]
# `compile` only builds the core for both. `arm-tests` emulates R, and skips the heaviest tests
# unless PCRIDGE_EMULATED is false. TESTS may hold a pattern for the names of its test files.
set -eu
export PCRIDGE_EMULATED="${PCRIDGE_EMULATED:-true}"
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
jobs=$(getconf _NPROCESSORS_ONLN)
windows=x86_64-w64-mingw32
arm=aarch64-linux-gnu

need() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

need r-cran-rcppeigen
eigen=$(Rscript -e 'cat(system.file("include", package = "RcppEigen"))')
flags="-std=gnu++17 -O2 -DNDEBUG -pthread -isystem $eigen -I$root/src $(sed -n 's/^PKG_CPPFLAGS = -I\.//p' "$root/src/Makevars")"

# build NAME COMPILER: the core without R, and the driver.
build() {
  [ -d "$work/$1" ] && return
  mkdir "$work/$1"
  (cd "$work/$1" &&
    ls "$root"/src/units/*.cpp "$root"/src/simd/*.cpp "$root/src/runtime/machine.cpp" \
      "$root/tools/platforms/driver.cpp" | grep -v units/calls | xargs -P "$jobs" -n 1 "$2" $flags -c &&
    "$2" -pthread -static ./*.o -o driver.exe)
}

build_windows() { need g++-mingw-w64-x86-64-posix && build windows $windows-g++-posix; }
build_arm() { need g++-$arm && build arm $arm-g++; }

# aligned_moves OBJDUMP FILE...: those of wide registers.
aligned_moves() {
  tool=$1
  shift
  "$tool" -d "$@" | grep -cE 'vmov(apd|aps|dqa|dqa32|dqa64|nt[a-z]+) .*%[yz]mm' || true
}

check_windows() {
  need wine wine64
  build_windows
  build linux g++
  [ "$(aligned_moves $windows-objdump "$work"/windows/*.o)" = 0 ]
  for register in ymm zmm; do
    $windows-objdump -d "$work"/windows/loops_avx*.o | grep -q "vfmadd.*%$register"
  done
  # Debian's MinGW is patched to avoid most such moves by itself. The compiler for Linux is not, so
  # it shows that our macros remove them.
  for loops in avx2 avx512; do
    g++ $flags -include simd/unaligned_moves.h -c "$root/src/simd/loops_$loops.cpp" -o "$work/macros.o"
    without=$(aligned_moves objdump "$work/linux/loops_$loops.o")
    with=$(aligned_moves objdump "$work/macros.o")
    echo "$loops: $without aligned moves without the macros, and $with with them"
    [ "$without" -gt 0 ] && [ "$with" = 0 ] || exit 1
  done
  for bits in 128 256 512; do
    "$work/linux/driver.exe" $bits >"$work/linux.txt"
    WINEPREFIX="$work/wine" WINEDEBUG=-all wine "$work/windows/driver.exe" $bits >"$work/windows.txt" 2>"$work/wine.log" ||
      { cat "$work/wine.log" && exit 1; }
    printf 'Up to %s bits: ' $bits
    Rscript "$root/tools/platforms/compare.R" "$work/linux.txt" "$work/windows.txt"
  done
  WINEPREFIX="$work/wine" wineserver -w
}

check_arm_loops() {
  need llvm qemu-user
  build_arm
  build linux g++
  $arm-g++ $flags -S "$root/src/simd/loops_baseline.cpp" -o "$work/loops.s"
  # Each innermost loop that holds a whole tile's 24 multiply-adds.
  awk -v work="$work" '
    /^\.L[0-9]+:/ { label = substr($1, 1, length($1) - 1); body = ""; sums = 0; next }
    /^\t[a-z]/ {
      body = body $0 "\n"
      if ($1 == "fmla") ++sums
      if ($1 ~ /^(b|cb)/ && $NF == label && sums == 24) printf "%s:\n%s", label, body >(work "/tile" ++tiles ".s")
    }' "$work/loops.s"
  [ "$(ls "$work"/tile*.s | wc -l)" -ge 2 ]
  for tile in "$work"/tile*.s; do
    if grep -E '\[sp|^\sst[rp]' "$tile"; then echo "A tile spills." && exit 1; fi
    printf '%s instructions, no spills. Cycles for 100 rounds:' "$(($(wc -l <"$tile") - 1))"
    for processor in apple-m1 neoverse-n1; do
      printf ' %s on %s' "$(llvm-mca -mtriple=aarch64 -mcpu=$processor "$tile" | sed -n 's/^Total Cycles: *//p')" $processor
    done
    echo
  done
  "$work/linux/driver.exe" 128 >"$work/linux.txt"
  qemu-aarch64 "$work/arm/driver.exe" 128 >"$work/arm.txt"
  Rscript "$root/tools/platforms/compare.R" "$work/linux.txt" "$work/arm.txt"
}

# Debian's arm64 R is unpacked, not installed. The package is cross-compiled for it.
check_arm_tests() {
  need g++-$arm qemu-user mmdebstrap r-cran-rcpp r-cran-parallelly
  system=$work/system
  home=$system/usr/lib/R
  sources=$(ls /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources 2>/dev/null | head -n 1)
  packages=$(printf ',r-cran-%s' rcpp parallelly testthat withr pls glmnet mass matrix survival codetools)
  mmdebstrap --quiet --variant=extract --architectures=arm64 --skip=check/qemu --include="r-base-core$packages" \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$system" "$sources"

  mkdir "$work/library"
  printf 'CXX17 = %s\nCXX17FLAGS = -O2\nLIBR = -L%s -lR\n' $arm-g++ "$home/lib" >"$work/arm.mk"
  (cd "$work" && R CMD build --no-build-vignettes "$root" >/dev/null &&
    R_MAKEVARS_USER="$work/arm.mk" MAKEFLAGS="-j$jobs" R CMD INSTALL --no-test-load \
      --library="$work/library" pcridge_*.tar.gz >"$work/install.log" 2>&1) ||
    { cat "$work/install.log" && exit 1; }

  # Tests start other R processes by this name, which must be emulated too.
  libraries=$system/usr/lib/$arm
  cat >"$home/bin/Rscript" <<END
#!/bin/sh
[ "\$1" = --vanilla ] && shift
export R_HOME="$home" R_LIBS="$work/library:$home/site-library" R_SHARE_DIR="$system/usr/share/R/share" CLI_NO_THREAD=1
exec qemu-aarch64 -L "$system" -E LD_LIBRARY_PATH="$home/lib:$libraries/blas:$libraries/lapack" \\
  "$home/bin/exec/R" --no-echo --vanilla --file="\$1"
END
  for name in $(ls "$root/tests/testthat" | sed -n 's/^test-\(.*\)\.R$/\1/p' | grep -E "${TESTS:-.}"); do
    printf 'stopifnot(R.version$arch == "aarch64")\nsource("%s/tools/setup.R")\nrun_tests("%s", "^%s$")\n' \
      "$root" "$root" "$name" >"$work/test-$name.R"
  done
  ls "$work"/test-*.R | xargs -P "$jobs" -n 1 sh -c \
    '"$0" "$1" >"$1.log" 2>&1 || { cat "$1.log" && exit 1; }; echo "${1##*/}: $(tail -n 1 "$1.log")"' "$home/bin/Rscript"
}

for check in ${*:-windows arm-loops arm-tests}; do
  echo "== $check"
  case $check in
  compile)
    build_windows
    build_arm
    ;;
  windows) check_windows ;;
  arm-loops) check_arm_loops ;;
  arm-tests) check_arm_tests ;;
  *) echo "There is no such check." && exit 1 ;;
  esac
done
echo "All passed."
