cmake_minimum_required(VERSION 3.21...4.1)
project(pysentrack LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
