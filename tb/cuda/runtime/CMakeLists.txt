# Shared, so that linking a program takes no time, whatever the size of the simulators inside.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tessera_cuda SHARED ${sources})
set_target_properties(tessera_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
                      SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(tessera_cuda PRIVATE ../include)
target_link_libraries(tessera_cuda PRIVATE tessera_api Boost::context)
target_link_options(tessera_cuda PRIVATE LINKER:--exclude-libs,ALL)
