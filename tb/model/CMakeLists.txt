tessera_library(model)
