tessera_tests(model tessera_io)
