// Convolution as matrix products: the weights times the input's patches.
#pragma once

#include "api/engine.hpp"
#include "tessera/tessera.hpp"

namespace tessera {

/// The arrays of Context::conv2d(), each as one row. `bias` may be empty.
struct Conv {
  ConvShape shape;
  ConstView input;
  ConstView weights;
  ConstView bias;
  View output;
};

Report convolve(Engine& engine, const Conv& conv, const Progress& progress);

}  // namespace tessera
