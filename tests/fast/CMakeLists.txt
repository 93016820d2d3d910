tessera_tests(fast tessera_model)
