#!/bin/sh
# The slow checks, on x86-64 Linux with gcc and qemu-user: the tests under AddressSanitizer and
# UBSan, the threaded tests under ThreadSanitizer, fits on an emulated processor without AVX,
# and on threads with the 128 KB stacks of musl.
#   sh tools/sanitize.sh [address] [thread] [emulated] [stack]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# cli, which testthat loads, has a timer thread that races, and that crashes the emulator at exit.
export CLI_NO_THREAD=1
compiler=$(R CMD config CXX17)
r_binary="$(R RHOME)/bin/exec/R"
load_tools="root <- '$root'; source(file.path(root, 'tools', 'setup.R'))"

# install NAME FLAGS
install() {
  mkdir "$work/$1"
  printf 'CXX17FLAGS = %s\n' "$2" >"$work/$1.mk"
  echo "$load_tools; install_missing(c('testthat', 'withr', 'parallelly'))" | R --no-echo
  (cd "$work" && R CMD build --no-build-vignettes "$root" >/dev/null &&
    R_MAKEVARS_USER="$work/$1.mk" MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN)" \
      R CMD INSTALL --no-test-load --library="$work/$1" pcridge_*.tar.gz >"$work/$1.log" 2>&1) ||
    { cat "$work/$1.log" && exit 1; }
}

# run NAME CODE LAUNCHER...
run() {
  name=$1 code=$2
  shift 2
  echo "$load_tools; invisible(use_library('$work/$name')); $code" | R CMD "$@" "$r_binary" --no-echo --no-save
}

# A sanitizer must be loaded first, and needs the C++ library to intercept exceptions.
preload() {
  for library in "$@" libstdc++.so; do printf '%s:' "$($compiler -print-file-name="$library")"; done
}

for check in ${*:-address thread emulated stack}; do
  echo "== $check"
  case $check in
  address)
    # Eigen's own assertions are switched on too. R does not free everything when it exits.
    install address "-O1 -g1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all"
    run address "run_tests(root)" env ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$(preload libasan.so libubsan.so)"
    ;;
  thread)
    install thread "-O1 -g1 -fsanitize=thread"
    # This sanitizer needs fixed addresses, and breaks the shells that R starts as it loads utils.
    run thread "Sys.unsetenv('LD_PRELOAD'); library(utils); library(stats); library(datasets)
      options(pcridge.threads = 4); run_tests(root, '^(properties|pcr|ridge|families|limits|blocks)\$')" \
      setarch -R env R_DEFAULT_PACKAGES=NULL TSAN_OPTIONS=halt_on_error=1 \
      LD_PRELOAD="$(preload libtsan.so)"
    ;;
  emulated)
    install emulated "-O2"
    run emulated "run_tests(root, '^(pca|ridge-methods|ridge-validation)\$')" qemu-x86_64 -cpu Nehalem
    ;;
  stack)
    install stack "-O2"
    printf '%s\n' '#include <pthread.h>' 'static const int done = [] { pthread_attr_t a; pthread_attr_init(&a);' \
      'pthread_attr_setstacksize(&a, 128 << 10); return pthread_setattr_default_np(&a); }();' |
      $compiler -x c++ -shared -fPIC -o "$work/stack.so" -
    run stack "options(pcridge.threads = 4); run_tests(root, '^(properties|pca|pcr|ridge|families|sparse|shared-work)\$')" \
      env LD_PRELOAD="$work/stack.so"
    ;;
  esac
done
echo "All clean."
