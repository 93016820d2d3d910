tessera_library(rewrite)
