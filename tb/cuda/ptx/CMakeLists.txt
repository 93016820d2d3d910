tessera_library(ptx)
