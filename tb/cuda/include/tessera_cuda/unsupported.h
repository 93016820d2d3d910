// The first name that a program needs of each feature that we lack, so that the error says so.
#pragma once

#include "api_types.h"

#define TESSERA_UNSUPPORTED(what) \
  __attribute__((unavailable("tessera-cc: " what " is not supported (see docs/cuda.md)")))

TESSERA_UNSUPPORTED("a launch without <<< >>>") cudaError_t cudaLaunchKernel(...);
TESSERA_UNSUPPORTED("a cooperative launch") cudaError_t cudaLaunchCooperativeKernel(...);
struct TESSERA_UNSUPPORTED("a CUDA graph") cudaGraph_t {};
struct TESSERA_UNSUPPORTED("a texture") cudaTextureObject_t {};
struct TESSERA_UNSUPPORTED("the driver API") CUdevice {};
