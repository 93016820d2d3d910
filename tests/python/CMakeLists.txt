# The extension is linked from this build's libraries, for the Python that runs pytest.
# scripts/check_python.sh covers what this leaves out: pip, wheels and PyTorch.
if(TESSERA_SANITIZE)
  return()
endif()

if(NOT TARGET tessera_python)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup.sh python COMMAND_ERROR_IS_FATAL ANY)
  set(Python_EXECUTABLE ${TESSERA_TOOLS}/venv/bin/python)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    message(WARNING "The Python package is not tested: it needs Python.h (Debian: python3-dev)")
    return()
  endif()
  add_subdirectory(${PROJECT_SOURCE_DIR}/tb/python extension)
endif()

tessera_pytest(python .)
set_property(TEST python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
