tessera_pytest(install test_install.py)
