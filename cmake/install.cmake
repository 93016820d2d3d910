# `cmake --install` and the CPack archive. Everything is found relative to the prefix, so an
# installation can be moved.

include(CMakePackageConfigHelpers)

set(programs tessera-cc)
if(TARGET tessera)
  list(APPEND programs tessera)
endif()
set(libraries tessera_shared tessera_cuda)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/tessera)
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN/tessera)

install(TARGETS ${programs} tessera_cuda RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS tessera_shared EXPORT tessera LIBRARY DESTINATION lib)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION include)
install(DIRECTORY rtl waves examples tests/vectors DESTINATION share/tessera
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ DESTINATION share/doc/tessera)
install(FILES LICENSE README.md DESTINATION share/doc/tessera OPTIONAL)

set(package lib/cmake/tessera)
install(EXPORT tessera NAMESPACE tessera:: FILE tessera-targets.cmake DESTINATION ${package})
configure_package_config_file(cmake/tessera-config.cmake.in package/tessera-config.cmake
                              INSTALL_DESTINATION ${package})
write_basic_package_version_file(package/tessera-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})

# Shared libraries that came from the tools folder or the build folder go along.
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE program_files)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE library_files)
install(CODE "
  set(programs \"${program_files}\")
  set(libraries \"${library_files}\")
  set(private_folders \"${TESSERA_TOOLS};${PROJECT_BINARY_DIR}\")")
install(SCRIPT cmake/bundle.cmake)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME tessera-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
