tessera_tests(device tessera_device)
