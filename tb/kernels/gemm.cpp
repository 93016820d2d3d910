#include "kernels/gemm.hpp"

namespace tessera {

Counters device_gemm(Device&, const Gemm&, const Progress&) { throw Error("no kernel is built"); }

}  // namespace tessera
