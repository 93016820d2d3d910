tc_mem_arbiter.sv
tc_sm.sv
