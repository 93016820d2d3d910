// How the dot unit holds tc_dot_spec's terms and their sum: with signs relative to that of c, which
// is term 4.
package tc_dot_relation_pkg;

  // A term as the adder should get it.
  function automatic logic [28:0] term(logic [4:0] negative, logic [4:0][24:0] magnitude, int k);
    return negative[k] != negative[4] ? ~29'(magnitude[k]) : 29'(magnitude[k]);
  endfunction

  // The value of the adder's output.
  function automatic int sum(logic [4:0] negative, logic signed [28:0] relative);
    return negative[4] ? -int'(relative) : int'(relative);
  endfunction

endpackage
