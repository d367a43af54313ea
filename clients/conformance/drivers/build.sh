#!/bin/sh
# Builds the driver in C or in C++ in target/conformance, against the installed library.
#
#   build.sh c|cpp
set -eu
cd "$(dirname "$0")/../../.."
prefix=$PWD/target/conformance/$1
# Cargo leaves the library here after `cargo test --workspace` too.
clients/cpp/install.sh target/debug/deps "$prefix"
case $1 in
c) compile="cc -std=c11 -D_POSIX_C_SOURCE=200809L" ;;
cpp) compile="c++ -std=c++17 -fno-exceptions -fno-rtti" ;;
esac
$compile -Wall -Wextra -Werror "clients/conformance/drivers/$1.$1" -o "$prefix/driver" \
    -I"$prefix/include" -L"$prefix/lib" -lzoneline_c -Wl,-rpath,"$prefix/lib"
