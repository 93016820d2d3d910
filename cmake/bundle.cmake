# Run while installing: copies into lib/tessera the shared libraries that `programs` and `libraries`
# load from `private_folders`. The C and C++ libraries are always the system's, and so is any
# library that is found in two places.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${libraries}
     RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX twice
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
foreach(library IN LISTS needed)
  foreach(folder IN LISTS private_folders)
    cmake_path(IS_PREFIX folder ${library} NORMALIZE private)
    if(private)
      file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/tessera FOLLOW_SYMLINK_CHAIN)
    endif()
  endforeach()
endforeach()
