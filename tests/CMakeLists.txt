find_package(Catch2 REQUIRED)
include(Catch)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support INTERFACE TESSERA_CATCH_VERSION=${Catch2_VERSION_MAJOR}
                           TESSERA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support INTERFACE -O0) # tests compile for longer than they run
if(Catch2_VERSION_MAJOR LESS 3)
  add_library(catch_main STATIC support/main.cpp)
  target_compile_options(catch_main PRIVATE -O0)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(test_support INTERFACE catch_main)
else()
  target_link_libraries(test_support INTERFACE Catch2::Catch2WithMain)
  # conda-forge's Catch2 needs the C++ library that came with it, which may be the newer one.
  cmake_path(IS_PREFIX TESSERA_TOOLS "${Catch2_DIR}" from_conda)
  if(from_conda)
    target_link_directories(test_support INTERFACE ${TESSERA_TOOLS}/libraries/lib)
  endif()
endif()

# tessera_tests(NAME [LIBRARY...]): the Catch2 program test_NAME, from this folder's sources.
function(tessera_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE test_support tessera_settings ${ARGN})
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " PROPERTIES TIMEOUT 900)
endfunction()

# tessera_pytest(NAME PATH...): tests that drive the built programs as a user would. They find
# them through $TESSERA_BUILD.
function(tessera_pytest name)
  if(NOT TESSERA_SANITIZE)
    add_test(NAME ${name} COMMAND ${TESSERA_TOOLS}/venv/bin/pytest -q -p no:cacheprovider ${ARGN}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
      ENVIRONMENT "TESSERA_BUILD=${PROJECT_BINARY_DIR};TESSERA_TOOLS=${TESSERA_TOOLS}")
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
