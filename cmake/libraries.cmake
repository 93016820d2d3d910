# Where scripts/setup.sh puts things, and the libraries that every folder uses.

if(DEFINED ENV{TESSERA_TOOLS})
  set(TESSERA_TOOLS $ENV{TESSERA_TOOLS} CACHE PATH "The folder that scripts/setup.sh fills")
else()
  set(TESSERA_TOOLS ${PROJECT_SOURCE_DIR}/.tools CACHE PATH "The folder that scripts/setup.sh fills")
endif()
list(APPEND CMAKE_PREFIX_PATH ${TESSERA_TOOLS} ${TESSERA_TOOLS}/libraries)

find_package(Threads REQUIRED)

# fmt as headers alone, so that nothing that we install depends on the tools folder.
find_package(fmt REQUIRED)
target_link_libraries(tessera_settings INTERFACE fmt::fmt-header-only Threads::Threads)
