// The V100 has no bfloat16. Including this header is harmless; using its types is an error.
#pragma once
#pragma GCC system_header

#include "cuda_fp16.h"

#define TESSERA_NO_BF16 \
  __attribute__((       \
      unavailable("tessera-cc: bfloat16 is not supported; the V100 multiplies half only")))

struct TESSERA_NO_BF16 __nv_bfloat16 {};
struct TESSERA_NO_BF16 __nv_bfloat162 {};
struct TESSERA_NO_BF16 nv_bfloat16 {};
struct TESSERA_NO_BF16 nv_bfloat162 {};
