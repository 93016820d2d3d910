tc_fifo.sv
tc_ram.sv
