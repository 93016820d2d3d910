tc_pkg.sv
