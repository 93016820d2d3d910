tessera_library(device tessera_model)
