// Turns preprocessed CUDA into C++ that calls the runtime in tessera_cuda/kernel.h.
#pragma once

#include <string>
#include <string_view>

namespace tessera::cuda {

/// A pure function of the text, which keeps everything on the line that it came from:
///
///     k<<<grid, block>>>(x)         (Launch(grid, block), k(x))
///     __global__ void k(..) {..}    void k(..) { run_grid(name, [=]() mutable {..}); }
///     __shared__ T s[n];            static T s[n]; and its bounds go to the runtime
///     extern __shared__ T s[];      a reference to the launch's dynamic shared memory
///     v[i] += x, with v volatile    the same, with the warp's lanes kept in step
///     asm("PTX")                    a call that is an error if it is ever compiled
///
/// A launch thus stays an ordinary call, with overloads, deduction and default arguments. Throws an
/// Error that names the file and line of a construct that is cut short.
std::string rewrite(std::string_view source);

}  // namespace tessera::cuda
