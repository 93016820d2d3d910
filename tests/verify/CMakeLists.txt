tessera_tests(verify tessera_verify)
