tessera_tests(io tessera_io)
