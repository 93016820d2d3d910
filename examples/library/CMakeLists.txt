# A project of its own: cmake -S examples/library -B build/example -DCMAKE_PREFIX_PATH=<prefix>
cmake_minimum_required(VERSION 3.22)
project(tessera_example LANGUAGES CXX)

find_package(tessera REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE tessera::tessera)
