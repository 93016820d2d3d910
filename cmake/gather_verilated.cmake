# Moves Verilator's output from DIR.new to DIR, and joins it into two translation units: the code
# that runs every cycle, and the code that runs once. Files that did not change keep their dates,
# so an edit to one module recompiles only the models that contain it.

file(GLOB names RELATIVE ${DIR}.new ${DIR}.new/*.cpp ${DIR}.new/*.h)
file(MAKE_DIRECTORY ${DIR})
foreach(name IN LISTS names)
  file(COPY_FILE ${DIR}.new/${name} ${DIR}/${name} ONLY_IF_DIFFERENT)
  if(name MATCHES "__Slow\\.cpp$|__Syms\\.cpp$|__Dpi\\.cpp$")
    string(APPEND slow "#include \"${name}\"\n")
  elseif(name MATCHES "\\.cpp$")
    string(APPEND fast "#include \"${name}\"\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${DIR}/fast.cpp CONTENT "${fast}")
file(CONFIGURE OUTPUT ${DIR}/slow.cpp CONTENT "${slow}")
file(REMOVE_RECURSE ${DIR}.new)
