#!/bin/sh
# Installs the C library, the C and C++ headers and the CMake package.
#
#   install.sh LIBRARY_DIR PREFIX
#
# LIBRARY_DIR is where cargo left the library, such as target/release. It may be another system's.
set -eu
[ $# = 2 ] || { echo "usage: $0 LIBRARY_DIR PREFIX" >&2; exit 2; }
here=$(dirname "$0") built=$1 prefix=$2

# Copies a file of LIBRARY_DIR to a folder of PREFIX, if there is one.
found=
take() {
    [ -f "$built/$1" ] || return 0
    mkdir -p "$prefix/$2"
    cp "$built/$1" "$prefix/$2/"
    found=yes
}
take libzoneline_c.so lib
take libzoneline_c.dylib lib
take zoneline_c.dll bin
[ -n "$found" ] || { echo "$built has no library: run \`cargo build --release -p zoneline-c\`" >&2; exit 1; }
take zoneline_c.dll.lib lib
take libzoneline_c.dll.a lib

# Cargo names a dylib by the path at which it built it, and programs would look for it there.
if [ -f "$built/libzoneline_c.dylib" ] && command -v install_name_tool >/dev/null; then
    install_name_tool -id @rpath/libzoneline_c.dylib "$prefix/lib/libzoneline_c.dylib"
fi

mkdir -p "$prefix/include" "$prefix/lib/cmake/Zoneline"
cp -R "$here/../c/include/." "$here/include/." "$prefix/include/"
cp "$here/cmake/ZonelineConfig.cmake" "$prefix/lib/cmake/Zoneline/"
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$here/../../Cargo.toml")
sed "s/@VERSION@/$version/" "$here/cmake/ZonelineConfigVersion.cmake.in" \
    >"$prefix/lib/cmake/Zoneline/ZonelineConfigVersion.cmake"
