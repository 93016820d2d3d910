// The GEMM engine's words and the structs between its parts (docs/gemm-engine.md). All is internal.
//
//   block   the part of D whose sums are on the chip; two banks hold one each
//   slice   the part of A and B that a block needs for a stretch of k; two slots hold one each
//   tile    4x4 elements: what the tensor core takes in a step
//   line    a row of a matrix that is stored by rows, or a column of one stored by columns
//   chunk   16 aligned bytes, the unit of addresses and strides
package tc_gemm_pkg;

  typedef logic [15:0] extent_t;  // M, N or K, or a place along one of them
  typedef logic [27:0] chunks_t;  // an address or a stride

  // No side of a block or a slice is longer than 512.
  typedef logic [8:0] index_t;  // a place in a block or a slice
  typedef logic [9:0] length_t;
  typedef logic [6:0] tile_t;  // a place in tiles

  // Why a command failed. The values are part of the register map.
  typedef enum logic [3:0] {
    NoFailure = 0,
    BadSize = 1,
    BadFlags = 2,
    BadAlignment = 3,
    BadStride = 4,
    BadRange = 5,
    BadOverlap = 6,
    Aborted = 7,
    ReadSlaveError = 8,
    ReadDecodeError = 9,
    WriteSlaveError = 10,
    WriteDecodeError = 11
  } cause_e;

  typedef struct packed {
    chunks_t address;
    chunks_t stride;     // from one line to the next
    logic    by_column;
    logic    fp32;
  } matrix_t;

  typedef struct packed {
    extent_t m;
    extent_t n;
    extent_t k;
    logic    has_c;
    matrix_t a;
    matrix_t b;
    matrix_t c;
    matrix_t d;
  } command_t;

  // What the host asks for. Each is a pulse.
  typedef struct packed {
    logic start;
    logic stop;   // ABORT
    logic clear;
  } order_t;

  typedef struct packed {
    logic        busy;      // a command runs or waits
    logic        waiting;   // a command waits in the registers
    logic        finish;    // a pulse: a command ends
    cause_e      cause;     // of the first failure since the last CLEAR
    logic [31:0] failed;    // that command's number
    logic [31:0] started;
    logic [31:0] finished;
  } status_t;

  // What the multipliers do in this cycle. At most one is set.
  typedef struct packed {
    logic busy;
    logic stall_read;   // they wait for A, B or C
    logic stall_write;  // they wait for a block of D to leave
  } activity_t;

  typedef struct packed {
    extent_t first;
    length_t length;
  } span_t;

  // A rectangle of a matrix.
  typedef struct packed {
    span_t rows;
    span_t columns;
  } window_t;

  // A block that a stage is to work on. It is offered until the stage takes it.
  typedef struct packed {
    logic    valid;
    logic    bank;
    window_t window;
  } block_t;

  // A pulse that concerns one bank, or one slot.
  typedef struct packed {
    logic valid;
    logic which;
  } event_t;

  typedef enum logic [1:0] {
    MatrixA,
    MatrixB,
    MatrixC,
    MatrixD
  } matrix_e;

  // A window to be moved between memory and the chip.
  typedef struct packed {
    logic    valid;
    matrix_e name;
    logic    buffer;  // the slot for A and B; the bank for C and D
    matrix_t matrix;
    window_t window;
  } transfer_t;

  // Where some elements of a transfer lie on the chip.
  typedef struct packed {
    matrix_e name;
    logic    buffer;
    index_t  line;
    index_t  position;  // of the first element, along the line
    logic    last;      // they end the transfer
  } place_t;

  // A part of one line. It stays within an aligned 256 bytes, so it crosses no boundary of 4 KiB.
  typedef struct packed {
    logic       valid;
    chunks_t    address;
    logic [3:0] last_chunk;  // counted from 0
    logic [7:0] elements;    // the rest of the last chunk lies beside the matrix
    place_t     place;
  } burst_t;

  // What the reader delivers in a cycle: two or four elements of A or B, or one of C.
  typedef struct packed {
    logic        valid;
    place_t      place;
    logic [63:0] data;
  } piece_t;

  // A slice that has arrived.
  typedef struct packed {
    logic   valid;
    logic   slot;
    logic   bank;
    logic   first;        // of its block
    logic   last;
    tile_t  last_row;
    tile_t  last_column;
    index_t last_k;
  } slice_t;

  // One cycle of the tensor core: it adds four products to each sum of a tile.
  typedef struct packed {
    logic       valid;
    logic       slot;
    logic       bank;
    logic       first;     // the sums are still C, or nothing
    logic       last;      // it completes the block
    logic [3:0] within_k;  // which of the four products exist
    tile_t      row;
    tile_t      column;
    tile_t      k;
  } step_t;

  // Where one sum is.
  typedef struct packed {
    logic   bank;
    index_t row;
    index_t column;
  } pick_t;

  // One element of D on its way out.
  typedef struct packed {
    logic        wanted;  // if not, it only fills its chunk
    logic        last;    // of its burst
    logic [31:0] bits;    // an FP16 stands in both halves
  } element_t;

  // The timetable of a step, in cycles after it leaves the sequencer.
  localparam int AtOperandRead = 0;  // the operand RAMs get their address
  localparam int AtOperands = AtOperandRead + 2;  // the core gets A and B
  localparam int AtAddend = AtOperands + tc_arith_pkg::DotLead;  // the core gets the old sums
  localparam int AtSumRead = AtAddend - 2;  // the bank got their address
  localparam int AtResult = AtOperands + tc_arith_pkg::DotLatency;  // the core gives the new sums
  localparam int AtSumWrite = AtResult + 1;  // the bank takes them
  // So two steps on one tile must be this many cycles apart.
  localparam int TileInterval = AtSumWrite + 1 - AtSumRead;
  typedef logic [$clog2(TileInterval)-1:0] interval_t;

  // The chunk of its line that holds an element.
  function automatic extent_t chunk_of(extent_t element, logic fp32);
    return fp32 ? element >> 2 : element >> 3;
  endfunction

  // AXI's length of a burst: its beats, less one.
  function automatic logic [7:0] axi_length(logic [3:0] last_chunk, int data_width);
    return {last_chunk, 4'hf} >> $clog2(data_width / 8);
  endfunction

  function automatic pick_t pick_at(logic bank, index_t line, index_t position, logic by_column);
    return by_column ? {bank, position, line} : {bank, line, position};
  endfunction

endpackage
