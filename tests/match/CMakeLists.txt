tessera_tests(match tessera_match)
