tessera_pytest(cli .)
