tessera_library(api tessera_kernels $<TARGET_NAME_IF_EXISTS:tessera_board>
                $<TARGET_NAME_IF_EXISTS:tessera_sim>)
