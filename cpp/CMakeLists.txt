# The lattice library, the tracklet linker and the phrase decoder. They build without Python:
#   cmake -S cpp -B build/cpp && cmake --build build/cpp && ctest --test-dir build/cpp
cmake_minimum_required(VERSION 3.21...4.1)
project(sentrack LANGUAGES CXX)

option(SENTRACK_OPENMP "Use OpenMP if the compiler has it" ON)
option(SENTRACK_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SENTRACK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wshadow)
if(SENTRACK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

add_library(sentrack STATIC
  src/axis.cpp src/bounds.cpp src/build.cpp src/dense_decoder.cpp src/forward_backward.cpp src/lattice.cpp
  src/layout.cpp src/machine.cpp src/matcher.cpp src/model.cpp src/pruned_decoder.cpp src/team.cpp src/viterbi.cpp
  src/windows.cpp)
target_include_directories(sentrack PUBLIC include)
target_compile_features(sentrack PUBLIC cxx_std_20)
target_compile_definitions(sentrack PRIVATE "SENTRACK_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
# Every processor must round alike, so that ties fall alike.
target_compile_options(sentrack PRIVATE -ffp-contract=off -fno-trapping-math)

# One source, compiled for each instruction set and chosen at run time.
function(add_kernels name)
  add_library(${name}_kernels OBJECT src/kernels.cpp)
  target_compile_definitions(${name}_kernels PRIVATE SENTRACK_KERNELS=${name}_kernels)
  target_compile_options(${name}_kernels PRIVATE -ffp-contract=fast ${ARGN})
  target_sources(sentrack PRIVATE $<TARGET_OBJECTS:${name}_kernels>)
  add_library(${name}_operations OBJECT src/operations.cpp)
  target_include_directories(${name}_operations PRIVATE include)
  target_compile_definitions(${name}_operations PRIVATE SENTRACK_CALCULATE=${name}_calculate)
  target_compile_options(${name}_operations PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno ${ARGN})
  target_sources(sentrack PRIVATE $<TARGET_OBJECTS:${name}_operations>)
endfunction()

add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" SENTRACK_X86)
if(SENTRACK_X86)
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512vl -mavx512dq -mfma)
  target_compile_definitions(sentrack PRIVATE SENTRACK_X86)
endif()

find_package(Threads REQUIRED)
target_link_libraries(sentrack PRIVATE Threads::Threads)
if(SENTRACK_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(SENTRACK_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(sentrack PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "sentrack: building without OpenMP, so every call will run on one thread")
endif()

# Only this library knows of boxes.
add_library(sentrack_tracklets STATIC
  tracklets/columns.cpp tracklets/continuations.cpp tracklets/grouping.cpp tracklets/linker.cpp
  tracklets/neighbours.cpp tracklets/resampling.cpp)
target_link_libraries(sentrack_tracklets PUBLIC sentrack)
target_compile_options(sentrack_tracklets PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno)

# Training's passes over many lattices.
add_library(sentrack_learning STATIC learning/examples.cpp learning/tables.cpp)
target_link_libraries(sentrack_learning PUBLIC sentrack)
target_compile_options(sentrack_learning PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno)

# The phrase decoder shares nothing with the lattice.
add_library(sentrack_translation STATIC translation/decoder.cpp)
target_compile_options(sentrack_translation PRIVATE -ffp-contract=off)

if(SENTRACK_TESTS)
  enable_testing()
  add_executable(sentrack_tests tests/main.cpp tests/oracle.cpp tests/random_lattice.cpp)
  target_link_libraries(sentrack_tests PRIVATE sentrack)
  add_test(NAME sentrack_tests COMMAND sentrack_tests)
endif()
