# Where scripts/setup.sh puts things, and the libraries that every folder uses.

if(DEFINED ENV{TESSERA_TOOLS})
  set(TESSERA_TOOLS $ENV{TESSERA_TOOLS} CACHE PATH "The folder that scripts/setup.sh fills")
else()
  set(TESSERA_TOOLS ${PROJECT_SOURCE_DIR}/.tools CACHE PATH "The folder that scripts/setup.sh fills")
endif()
list(APPEND CMAKE_PREFIX_PATH ${TESSERA_TOOLS} ${TESSERA_TOOLS}/libraries)

find_package(Threads REQUIRED)

# An installation takes the tools folder's fmt along (bundle.cmake). A wheel is one shared object, so
# it compiles fmt from the headers, which adds seconds to every file.
find_package(fmt 9 REQUIRED)
target_link_libraries(tessera_settings INTERFACE
                      $<IF:$<BOOL:${SKBUILD}>,fmt::fmt-header-only,fmt::fmt> Threads::Threads)
