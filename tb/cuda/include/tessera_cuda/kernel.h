// What rewritten CUDA code and the other headers call in the runtime library.
#pragma once

#include <stdint.h>

#include "api_types.h"
#include "vectors.h"

#pragma GCC visibility push(default)

// The runtime sets these whenever it switches to a thread.
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
constexpr int warpSize = 32;

namespace tessera {
namespace cuda {

/// As a default argument, the place of the call.
struct Site {
  const char* file;
  int line;

  explicit Site(const char* in = __builtin_FILE(), int at = __builtin_LINE())
      : file(in), line(at) {}
};

/// The part between <<< and >>>. It holds for the kernel that is called while it lives.
struct Launch {
  Launch(dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t stream = nullptr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  dim3 grid;
  dim3 block;
  size_t shared;
  const Launch* outer;  ///< whose arguments are being evaluated, if any
};

struct Kernel {
  const char* name;
  void (*thread)(const void* body);
  const void* body;
};

void run_kernel(const Kernel& kernel);

/// Every thread runs its own copy of `body`, and so has its own parameters.
template <class Body>
void run_grid(const char* name, const Body& body) {
  run_kernel({name, [](const void* shared) { Body (*static_cast<const Body*>(shared))(); }, &body});
}

char& dynamic_shared();

/// Makes a __shared__ variable known to the bounds checks.
struct SharedBounds {
  SharedBounds(const volatile void* start, size_t bytes);
};

struct Tally {
  int threads;  ///< that reached the barrier
  int agreed;   ///< of those, with a true predicate
};

Tally block_barrier(bool predicate, Site site);

struct Exchange {
  uint32_t lanes;          ///< that took part
  unsigned self;           ///< the caller's lane
  const uint64_t* values;  ///< one for each lane, valid until the caller next waits
};

/// Waits for the lanes in `mask` that have not returned. A mask of 0 takes whichever lanes come.
Exchange exchange(const char* function, uint32_t mask, uint64_t value, Site site);

/// Lets the block's other threads run.
void yield();

/// Waits for the warp's other lanes to come this far, or to stop elsewhere. Not so on the host.
void converge();

template <class T>
T in_step(T value) {
  converge();
  return value;
}

/// A WMMA call as one lane makes it. The enumerations are those of the warp instructions.
struct MatrixCall {
  enum Operation : uint8_t { load = 0, store = 1, mma = 3 };

  Operation operation;
  uint8_t shape;
  uint8_t role;
  bool column_major;
  bool c_is_float;
  bool d_is_float;
  bool saturate;
  unsigned ldm;
  const void* memory;
  void* d;  ///< the elements of the fragment that is loaded, stored or computed
  const void* a;
  const void* b;
  const void* c;
};

void matrix_call(const MatrixCall& call, Site site);

[[noreturn]] void trap(Site site);

__attribute__((error("tessera-cc: inline PTX is not supported"))) void inline_ptx();

template <class T>
struct Identity {
  using type = T;
};
/// A parameter that takes no part in deduction, so that its argument is converted.
template <class T>
using Converted = typename Identity<T>::type;

}  // namespace cuda
}  // namespace tessera

#pragma GCC visibility pop
