// A cover is reachable exactly if the assertion of its opposite can fail.
(* techmap_celltype = "$cover" *)
module cover_to_assert (
    input A,
    input EN
);
  \$assert _TECHMAP_REPLACE_ (
      .A (!A),
      .EN(EN)
  );
endmodule
