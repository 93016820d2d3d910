// The driver of tc_gemm, the GEMM engine (docs/gemm-engine.md). It is freestanding C99 in this one
// header: it allocates nothing, calls no library and keeps no state.
//
// `engine` is the address of the engine's registers. One thread at a time may drive an engine. The
// engine does not see a processor's caches: write A, B and C back before a command, and discard
// cached parts of D after it.
#ifndef TESSERA_GEMM_DRIVER_H
#define TESSERA_GEMM_DRIVER_H

// NOLINTBEGIN(modernize-*, performance-enum-size): this is C
#include <stdbool.h>
#include <stdint.h>

// Define both before this header if the registers are not plain memory.
#ifndef TC_GEMM_READ
#define TC_GEMM_READ(engine, offset) (((volatile uint32_t*)(engine))[(offset) / 4])
#define TC_GEMM_WRITE(engine, offset, value) (TC_GEMM_READ(engine, offset) = (value))
#endif

// Orders the accesses to matrices and to registers.
#ifndef TC_GEMM_FENCE
#define TC_GEMM_FENCE() __sync_synchronize()
#endif

enum tc_gemm_register {
  TC_GEMM_ID = 0x00,
  TC_GEMM_VERSION = 0x04,
  TC_GEMM_CONTROL = 0x08,
  TC_GEMM_STATUS = 0x0c,
  TC_GEMM_STARTED = 0x10,
  TC_GEMM_FINISHED = 0x14,
  TC_GEMM_CAUSE = 0x18,
  TC_GEMM_FAILED = 0x1c,
  TC_GEMM_IRQ_ENABLE = 0x20,
  TC_GEMM_IRQ_PENDING = 0x24,
  TC_GEMM_CYCLES = 0x30,
  TC_GEMM_BUSY_CYCLES = 0x34,
  TC_GEMM_STALL_READ = 0x38,
  TC_GEMM_STALL_WRITE = 0x3c,
  TC_GEMM_COMMAND = 0x40  // the twelve words of a tc_gemm_command
};

enum tc_gemm_control { TC_GEMM_START = 1, TC_GEMM_ABORT = 2, TC_GEMM_CLEAR = 4 };
enum tc_gemm_status { TC_GEMM_BUSY = 1, TC_GEMM_WAITING = 2 };

/// Without flags, the matrices are FP16 and stored by rows, and there is no C.
enum tc_gemm_flag {
  TC_GEMM_A_BY_COLUMN = 1,
  TC_GEMM_B_BY_COLUMN = 2,
  TC_GEMM_C_BY_COLUMN = 4,
  TC_GEMM_D_BY_COLUMN = 8,
  TC_GEMM_HAS_C = 16,
  TC_GEMM_C_FP32 = 32,
  TC_GEMM_D_FP32 = 64
};

typedef enum {
  TC_GEMM_OK,
  TC_GEMM_BAD_SIZE,
  TC_GEMM_BAD_FLAGS,
  TC_GEMM_BAD_ALIGNMENT,
  TC_GEMM_BAD_STRIDE,
  TC_GEMM_BAD_RANGE,
  TC_GEMM_BAD_OVERLAP,
  TC_GEMM_ABORTED,
  TC_GEMM_READ_SLVERR,
  TC_GEMM_READ_DECERR,
  TC_GEMM_WRITE_SLVERR,
  TC_GEMM_WRITE_DECERR
} tc_gemm_cause;

/// Both are in bytes, and multiples of 16.
typedef struct {
  uint32_t address;  ///< as the engine's bus sees it
  uint32_t stride;   ///< the leading dimension: from one row, or column, to the next
} tc_gemm_matrix;

/// D = A * B + C. A is m x k and B is k x n; each size is 1 to 65,535. D may be C itself, and must
/// not otherwise overlap A, B or C.
typedef struct {
  uint32_t m, n, k;
  uint32_t flags;
  tc_gemm_matrix a, b, c, d;
} tc_gemm_command;

/// Counts of cycles since reset. They wrap, so take differences.
typedef struct {
  uint32_t cycles;       ///< with a command to do
  uint32_t busy;         ///< the multipliers worked
  uint32_t stall_read;   ///< they waited for A, B or C
  uint32_t stall_write;  ///< they waited for D to be written
} tc_gemm_counters;

/// Whether an engine that this driver knows is at that address.
static inline bool tc_gemm_present(void* engine) {
  return TC_GEMM_READ(engine, TC_GEMM_ID) == 0x5453474d &&  // "TSGM"
         TC_GEMM_READ(engine, TC_GEMM_VERSION) == 1;
}

/// Starts a command, and returns its number. One command may wait while another runs; a third
/// blocks here until there is room. Commands run in order, so one may use the last one's D.
static inline uint32_t tc_gemm_start(void* engine, const tc_gemm_command* command) {
  const uint32_t words[12] = {command->m,         command->n,         command->k,
                              command->flags,     command->a.address, command->a.stride,
                              command->b.address, command->b.stride,  command->c.address,
                              command->c.stride,  command->d.address, command->d.stride};
  while (TC_GEMM_READ(engine, TC_GEMM_STATUS) & TC_GEMM_WAITING) continue;
  const uint32_t number = TC_GEMM_READ(engine, TC_GEMM_STARTED) + 1;
  for (uint32_t i = 0; i < 12; ++i) TC_GEMM_WRITE(engine, TC_GEMM_COMMAND + 4 * i, words[i]);
  TC_GEMM_FENCE();
  TC_GEMM_WRITE(engine, TC_GEMM_CONTROL, TC_GEMM_START);
  // On a bus that lets reads overtake writes, nothing is read before the start has arrived.
  while (TC_GEMM_READ(engine, TC_GEMM_STARTED) != number) continue;
  return number;
}

static inline bool tc_gemm_finished(void* engine, uint32_t number) {
  return TC_GEMM_READ(engine, TC_GEMM_FINISHED) - number < 0x80000000u;
}

/// Waits for a command. After a failure, later commands are skipped and give the same cause, until
/// tc_gemm_clear().
static inline tc_gemm_cause tc_gemm_wait(void* engine, uint32_t number) {
  while (!tc_gemm_finished(engine, number)) continue;
  TC_GEMM_FENCE();
  const tc_gemm_cause cause = (tc_gemm_cause)TC_GEMM_READ(engine, TC_GEMM_CAUSE);
  return number - TC_GEMM_READ(engine, TC_GEMM_FAILED) < 0x80000000u ? cause : TC_GEMM_OK;
}

/// Waits until the engine is idle, and has it forget a failure.
static inline void tc_gemm_clear(void* engine) {
  while (TC_GEMM_READ(engine, TC_GEMM_STATUS) & TC_GEMM_BUSY) continue;
  TC_GEMM_WRITE(engine, TC_GEMM_CONTROL, TC_GEMM_CLEAR);
}

/// One whole product. The engine is ready for another afterwards, whatever the result.
static inline tc_gemm_cause tc_gemm_run(void* engine, const tc_gemm_command* command) {
  const tc_gemm_cause cause = tc_gemm_wait(engine, tc_gemm_start(engine, command));
  if (cause != TC_GEMM_OK) tc_gemm_clear(engine);
  return cause;
}

/// Has the running and the waiting command fail with TC_GEMM_ABORTED. D may be partly written.
static inline void tc_gemm_abort(void* engine) {
  TC_GEMM_WRITE(engine, TC_GEMM_CONTROL, TC_GEMM_ABORT);
}

/// The interrupt rises when a command ends, and stays until it is acknowledged.
static inline void tc_gemm_enable_interrupt(void* engine, bool enable) {
  TC_GEMM_WRITE(engine, TC_GEMM_IRQ_ENABLE, enable);
}

static inline void tc_gemm_acknowledge_interrupt(void* engine) {
  TC_GEMM_WRITE(engine, TC_GEMM_IRQ_PENDING, 1);
}

static inline tc_gemm_counters tc_gemm_read_counters(void* engine) {
  tc_gemm_counters counters;
  counters.cycles = TC_GEMM_READ(engine, TC_GEMM_CYCLES);
  counters.busy = TC_GEMM_READ(engine, TC_GEMM_BUSY_CYCLES);
  counters.stall_read = TC_GEMM_READ(engine, TC_GEMM_STALL_READ);
  counters.stall_write = TC_GEMM_READ(engine, TC_GEMM_STALL_WRITE);
  return counters;
}

static inline const char* tc_gemm_describe(tc_gemm_cause cause) {
  static const char* const texts[] = {
      "no failure",
      "M, N or K is not from 1 to 65,535",
      "an unknown flag is set",
      "an address or a stride is not a multiple of 16",
      "a stride is shorter than its row or column",
      "a matrix does not lie wholly in the engine's memory",
      "C is at D's address, with another stride, layout or type",
      "the command was aborted",
      "a read was answered with SLVERR",
      "a read was answered with DECERR",
      "a write was answered with SLVERR",
      "a write was answered with DECERR",
  };
  return cause <= TC_GEMM_WRITE_DECERR ? texts[cause] : "an unknown cause";
}
// NOLINTEND(modernize-*, performance-enum-size)

#endif
