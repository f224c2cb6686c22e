# Cross-compiles for AArch64 with Debian's gcc-aarch64-linux-gnu and the libraries' :arm64 packages:
#   make BUILD=build-arm64 CMAKE_FLAGS=--toolchain=cmake/aarch64.cmake
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
