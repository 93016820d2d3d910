tessera_tests(arith tessera_sim)
