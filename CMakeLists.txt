cmake_minimum_required(VERSION 3.20)
project(hotasm VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Hot machine code, with costs and names, and the difference between two builds")

option(HOTASM_TESTS "Build the unit tests" OFF)
option(HOTASM_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
option(HOTASM_WERROR "Treat compiler warnings as errors" OFF)
set(HOTASM_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize= takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_FLAGS_CHECKED "-Og -g1") # a build type for sanitizers, quick to compile
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-truncation
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-unknown-warning-option)
endif()
# On x86, GCC clears and copies structures with `rep`, whose start alone costs more than a row.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall HOTASM_HAS_STRINGOP_STRATEGY)
if(HOTASM_HAS_STRINGOP_STRATEGY)
  add_compile_options(-mstringop-strategy=libcall)
endif()
if(HOTASM_WERROR)
  add_compile_options(-Werror)
endif()
if(HOTASM_FUZZ)
  set(HOTASM_SANITIZE address,undefined)
endif()
if(HOTASM_SANITIZE)
  add_compile_options(-fsanitize=${HOTASM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HOTASM_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c src/tui/*.c)
file(GLOB helper_sources CONFIGURE_DEPENDS src/runtime/helper/*.c src/runtime/*/helper/*.c)
list(REMOVE_ITEM library_sources ${command_sources} ${helper_sources})

add_library(hotasm_objects OBJECT ${library_sources})
target_include_directories(hotasm_objects PUBLIC include src)
target_compile_definitions(hotasm_objects PRIVATE HOTASM_VERSION="${PROJECT_VERSION}")
target_link_libraries(hotasm_objects PUBLIC hotasm_dependencies)
include(cmake/Web.cmake)
include(cmake/Helpers.cmake)

# The command and the tests link this, so that they run from the build folder as they are.
add_library(hotasm_static STATIC)
target_link_libraries(hotasm_static PUBLIC hotasm_objects)

add_executable(hotasm ${command_sources})
target_link_libraries(hotasm PRIVATE hotasm_static hotasm_terminal)

include(cmake/Install.cmake)
if(HOTASM_TESTS)
  include(cmake/Tests.cmake)
endif()
if(HOTASM_FUZZ)
  include(cmake/Fuzz.cmake)
endif()
