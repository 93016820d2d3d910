// A product that follows a plan, as plain products that any backend can compute.
#pragma once

#include <cstddef>
#include <functional>

#include "model/matrix.hpp"
#include "tessera/plan.hpp"

namespace tessera {

/// Computes a plain product: one chain for each element.
using Chains = std::function<void(const Gemm&, const Progress&)>;

/// Calls `chains` once for each part of k. C may have either format; if it starts a chain, it is
/// converted to the accumulator's. `kernel` is as for make_order().
void follow_plan(const Plan& plan, Arch arch, const Gemm& gemm, Extent kernel, const Chains& chains,
                 const Progress& progress);

}  // namespace tessera
