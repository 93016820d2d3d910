tessera_pytest("verilog: the converted files, on Icarus" test_verilog.py)
