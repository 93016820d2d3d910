// Atomics, and loads and stores with cache hints. Threads switch only where they wait for each
// other, so plain code is atomic.
#pragma once

#include "kernel.h"

#define TESSERA_ATOMIC_AS(name, result)                   \
  template <class T>                                      \
  T name(T* address, tessera::cuda::Converted<T> value) { \
    const T old = *address;                               \
    *address = result;                                    \
    return old;                                           \
  }
#define TESSERA_ATOMIC(name, result)      \
  TESSERA_ATOMIC_AS(name, result)         \
  TESSERA_ATOMIC_AS(name##_block, result) \
  TESSERA_ATOMIC_AS(name##_system, result)

TESSERA_ATOMIC(atomicAdd, old + value)
TESSERA_ATOMIC(atomicSub, old - value)
TESSERA_ATOMIC(atomicExch, value)
TESSERA_ATOMIC(atomicMin, value < old ? value : old)
TESSERA_ATOMIC(atomicMax, value > old ? value : old)
TESSERA_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
TESSERA_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
TESSERA_ATOMIC(atomicAnd, (old & value))
TESSERA_ATOMIC(atomicOr, old | value)
TESSERA_ATOMIC(atomicXor, old ^ value)
#undef TESSERA_ATOMIC
#undef TESSERA_ATOMIC_AS

template <class T>
T atomicCAS(T* address, tessera::cuda::Converted<T> expected, tessera::cuda::Converted<T> value) {
  const T old = *address;
  if (old == expected) {
    *address = value;
  } else {
    tessera::cuda::yield();  // this may be a lock, whose holder must get to run
  }
  return old;
}

#define TESSERA_LOAD(name)   \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
#define TESSERA_STORE(name)                                  \
  template <class T>                                         \
  void name(T* address, tessera::cuda::Converted<T> value) { \
    *address = value;                                        \
  }
TESSERA_LOAD(__ldg)
TESSERA_LOAD(__ldca)
TESSERA_LOAD(__ldcg)
TESSERA_LOAD(__ldcs)
TESSERA_LOAD(__ldlu)
TESSERA_LOAD(__ldcv)
TESSERA_STORE(__stwb)
TESSERA_STORE(__stcg)
TESSERA_STORE(__stcs)
TESSERA_STORE(__stwt)
#undef TESSERA_LOAD
#undef TESSERA_STORE

/// This only ever feeds inline PTX; it is here so that the error is about that.
inline size_t __cvta_generic_to_shared(const void* address) {
  return reinterpret_cast<size_t>(address);
}
