// The V100 has no bfloat16. Including this header is harmless; using its types is an error.
#pragma once
#pragma GCC system_header

#include "cuda_fp16.h"

struct TESSERA_UNSUPPORTED("bfloat16") __nv_bfloat16 {};
struct TESSERA_UNSUPPORTED("bfloat16") __nv_bfloat162 {};
struct TESSERA_UNSUPPORTED("bfloat16") nv_bfloat16 {};
struct TESSERA_UNSUPPORTED("bfloat16") nv_bfloat162 {};
