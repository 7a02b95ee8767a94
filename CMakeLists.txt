cmake_minimum_required(VERSION 3.21...4.1)
project(pysentrack LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
include(cmake/cython.cmake)

add_subdirectory(cpp)
pybind11_add_module(_core NO_EXTRAS
  cpp/bindings/learning.cpp cpp/bindings/matcher.cpp cpp/bindings/module.cpp cpp/bindings/tracklets.cpp)
target_link_libraries(_core PRIVATE sentrack sentrack_learning sentrack_tracklets)
install(TARGETS _core DESTINATION pysentrack)

add_cython_module(_ordering)
add_cython_module(grounding/_claims)
add_cython_module(learning/_slopes)

pybind11_add_module(_decoder NO_EXTRAS cpp/bindings/translation.cpp)
target_link_libraries(_decoder PRIVATE sentrack_translation)
install(TARGETS _decoder DESTINATION pysentrack/translation)
add_cython_module(translation/_alignment)
add_cython_module(translation/_histograms)
