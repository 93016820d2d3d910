// Matrix products in software.
#pragma once

#include "model/matrix.hpp"

namespace tessera {

/// Throws an Error unless the shapes and formats of `gemm` agree.
void check_shapes(const Gemm& gemm);

/// The judge: dot() for each element.
void reference_gemm(Arch arch, const Gemm& gemm);

}  // namespace tessera
