tessera_tests(cuda tessera_rewrite)
tessera_pytest(cuda_programs test_programs.py)
tessera_pytest(cuda_misuse test_misuse.py)
tessera_pytest(cuda_driver test_driver.py)
