// The ECP5's block RAM, for which Yosys has no simulation model, in the two ways that the board uses
// it: port A alone with 4 or 9 bits, or 36 bits written through A and read through B. Any other
// setting is left unmapped. A word that is read while it is written is undefined, so comes inverted.
module DP16KD #(
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG",
    parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", CLKAMUX = "CLKA", CLKBMUX = "CLKB",
    parameter CSDECODE_A = "", CSDECODE_B = "", RESETMODE = "", ASYNC_RESET_RELEASE = "", GSR = ""
) (
    input CLKA, CEA, OCEA, WEA, RSTA, CSA2, CSA1, CSA0,
    input CLKB, CEB, OCEB, WEB, RSTB, CSB2, CSB1, CSB0,
    input ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0,
        ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0,
    input DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5,
        DIB4, DIB3, DIB2, DIB1, DIB0, DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9,
        DIA8, DIA7, DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0,
    output DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
        DOB4, DOB3, DOB2, DOB1, DOB0, DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9,
        DOA8, DOA7, DOA6, DOA5, DOA4, DOA3, DOA2, DOA1, DOA0
);

  localparam Wide = DATA_WIDTH_A == 36 && DATA_WIDTH_B == 36;
  localparam Narrow = DATA_WIDTH_A == 4 || DATA_WIDTH_A == 9;

  wire _TECHMAP_FAIL_ = !(Wide || Narrow) || REGMODE_A != "NOREG" || REGMODE_B != "NOREG" ||
      CLKAMUX != "CLKA" || CLKBMUX != "CLKB";

  wire [13:0] a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1,
      ADA0};
  wire [13:0] b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1,
      ADB0};
  wire [35:0] d = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6,
      DIB5, DIB4, DIB3, DIB2, DIB1, DIB0, DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10,
      DIA9, DIA8, DIA7, DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0};
  reg [35:0] q;

  assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
      DOB4, DOB3, DOB2, DOB1, DOB0, DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9,
      DOA8, DOA7, DOA6, DOA5, DOA4, DOA3, DOA2, DOA1, DOA0} = q;

  if (Wide) begin : gen_wide
    reg [35:0] words[0:511];
    integer i;

    always @(posedge CLKA) begin
      for (i = 0; i < 4; i = i + 1) if (CEA && WEA && a[i]) words[a[13:5]][9*i+:9] <= d[9*i+:9];
    end

    wire collides = CEA && WEA && a[3:0] != 0 && a[13:5] == b[13:5];
    always @(posedge CLKB) if (CEB) q <= words[b[13:5]] ^ {36{collides}};
  end else begin : gen_narrow
    localparam Low = DATA_WIDTH_A == 9 ? 3 : 2;
    reg [DATA_WIDTH_A-1:0] words[0:(16384>>Low)-1];

    always @(posedge CLKA) begin
      if (CEA && WEA) words[a[13:Low]] <= d[DATA_WIDTH_A-1:0];
      if (CEA) q <= words[a[13:Low]] ^ {DATA_WIDTH_A{WEA}};
    end
  end

endmodule
