// What the runtime's calls share.
#pragma once

#include "tessera_cuda/api.h"

namespace tessera::cuda {

/// Keeps the error for cudaGetLastError(), and returns it.
cudaError_t record(cudaError_t error);

/// The most dynamic shared memory that cudaFuncSetAttribute() has allowed any kernel.
size_t dynamic_shared_limit();

}  // namespace tessera::cuda
