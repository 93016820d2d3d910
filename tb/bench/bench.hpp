// Everything that `tessera bench` measures.
#pragma once

#include <functional>
#include <string>

namespace tessera {

struct Figure {
  std::string name;
  double value;
  std::string unit;
  std::string note;
};

/// Reports each figure as soon as it is measured: cycles, then speeds. It takes about a minute.
void run_bench(const std::function<void(const Figure&)>& report);

/// The SM's utilisation against memory bandwidth, measured on the RTL, as an SVG picture.
std::string roofline_svg();

/// The same for four products on the GEMM engine, each under its roofline.
std::string engine_roofline_svg();

}  // namespace tessera
