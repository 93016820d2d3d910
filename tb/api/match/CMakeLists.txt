tessera_library(match tessera_api)
