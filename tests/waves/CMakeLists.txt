tessera_pytest(waves .)
