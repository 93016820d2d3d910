tessera_pytest(mutate .)
