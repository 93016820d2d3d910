// The dot unit's adder gives the specification's sum, for any five terms. This step of
// tc_dot_proof stands alone because it is very slow for a SAT solver, and quick for a BDD.
module tc_dot_add_proof (
    input logic             clk_i,
    input logic [25:0][4:0] terms_i  // [bit][term], signs first: this order keeps a BDD small
);

  logic [4:0] negative, negative_q;
  logic [4:0][24:0] magnitude;
  logic [28:0] terms[5], sum;
  int   expected_q;
  logic started_q = 1'b0;

  assign negative = terms_i[0];

  for (genvar k = 0; k < 5; k++) begin : gen_term
    for (genvar i = 0; i < 25; i++) begin : gen_bit
      assign magnitude[k][i] = terms_i[i+1][k];
    end
    assign terms[k] = tc_dot_relation_pkg::term(negative, magnitude, k);
  end

  tc_dot_add u_add (
      .clk_i,
      .valid_i(1'b1),
      .terms_i(terms),
      .tag_i  ('0),
      .sum_o  (sum),
      .tag_o  ()
  );

  always_ff @(posedge clk_i) begin
    started_q  <= 1'b1;
    negative_q <= negative;
    expected_q <= tc_spec_pkg::exact_sum(negative, magnitude);
  end

  always_comb begin
    if (started_q) begin
      addition : assert (tc_dot_relation_pkg::sum(negative_q, sum) == expected_q);
      reaches_minus_one : cover (expected_q == -1);
    end
  end

endmodule
