tessera_pytest(install test_install.py)
tessera_pytest("install: setup.sh" test_setup.py)
