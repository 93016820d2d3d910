# Where scripts/setup.sh puts things, and the libraries that every folder uses.

if(DEFINED ENV{TESSERA_TOOLS})
  set(TESSERA_TOOLS $ENV{TESSERA_TOOLS} CACHE PATH "The folder that scripts/setup.sh fills")
else()
  set(TESSERA_TOOLS ${PROJECT_SOURCE_DIR}/.tools CACHE PATH "The folder that scripts/setup.sh fills")
endif()
list(APPEND CMAKE_PREFIX_PATH ${TESSERA_TOOLS} ${TESSERA_TOOLS}/libraries)

find_package(Threads REQUIRED)

find_package(fmt 9 REQUIRED)
add_library(tessera_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_library.cpp)
target_include_directories(tessera_fmt SYSTEM PUBLIC
                           $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(tessera_settings INTERFACE tessera_fmt Threads::Threads)
