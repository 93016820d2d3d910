// tessera._native: the engine on NumPy arrays. The package's Python code is its only caller, and
// has already converted, broadcast and checked them.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>

#include "api/conv.hpp"
#include "api/engine.hpp"

namespace nb = nanobind;

namespace tessera {
namespace {

using Input = nb::ndarray<nb::ro, nb::device::cpu>;
using Output = nb::ndarray<nb::device::cpu>;
using Pair = std::array<std::size_t, 2>;

template <class Array>
auto first_element(const Array& array) {
  using Byte = std::conditional_t<std::is_same_v<Array, Input>, const std::byte, std::byte>;
  return BasicView<Byte>{static_cast<Byte*>(array.data()),
                         array.itemsize() == sizeof(Half) ? Format::fp16 : Format::fp32, 1, 1};
}

// All of a contiguous array, as one row.
template <class Array>
auto flat(const Array& array) {
  auto view = first_element(array);
  view.cols = array.size();
  return view;
}

// Matrix number `index` of a stack with any number of dimensions.
template <class Array>
auto matrix(const Array& array, std::size_t index) {
  const std::size_t stacked = array.ndim() - 2;
  auto view = first_element(array);
  for (std::size_t axis = stacked; axis-- > 0; index /= array.shape(axis)) {
    view.row_stride = array.stride(axis);
    view.data = view.address(index % array.shape(axis), 0);
  }
  view.rows = array.shape(stacked);
  view.cols = array.shape(stacked + 1);
  view.row_stride = array.stride(stacked);
  view.col_stride = array.stride(stacked + 1);
  return view;
}

// Lets Python run its signal handlers. Taking the GIL can be slow, so this is rationed.
Progress signal_check() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](double) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    last = Clock::now();
  };
}

void matmul(const EngineOptions& options, const Input& a, const Input& b,
            const std::optional<Input>& c, const Output& d) {
  const nb::gil_scoped_release unlocked;
  Engine engine(options);
  if (d.size() == 0) return;
  const Progress check = signal_check();
  const std::size_t count = d.size() / d.shape(d.ndim() - 2) / d.shape(d.ndim() - 1);
  for (std::size_t i = 0; i < count; ++i) {
    Gemm gemm{matrix(a, i), matrix(b, i), std::nullopt, matrix(d, i)};
    if (c) gemm.c = matrix(*c, i);
    engine.gemm(gemm, check);
    check(1);
  }
}

ConvShape conv_shape(const Input& input, const Input& weight, Pair stride, Pair padding,
                     Pair dilation, std::size_t groups) {
  return {.batch = input.shape(0),
          .in_channels = input.shape(1),
          .out_channels = weight.shape(0),
          .image = {input.shape(2), input.shape(3)},
          .kernel = {weight.shape(2), weight.shape(3)},
          .stride = {stride[0], stride[1]},
          .padding = {padding[0], padding[1]},
          .dilation = {dilation[0], dilation[1]},
          .groups = groups};
}

void conv2d(const EngineOptions& options, const ConvShape& shape, const Input& input,
            const Input& weight, const Input& bias, const Output& output) {
  const nb::gil_scoped_release unlocked;
  Engine engine(options);
  convolve(engine, {shape, flat(input), flat(weight), flat(bias), flat(output)}, signal_check());
}

EngineOptions engine_options(const std::string& arch, const std::string& backend, unsigned threads,
                             const std::string& port) {
  EngineOptions options;
  options.arch = parse_arch(arch);
  options.backend = parse_backend(backend);
  options.threads = threads;
  options.port = port;
  return options;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  }
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  nb::register_exception_translator(translate);
  module.attr("VERSION") = TESSERA_VERSION;
  module.attr("HAS_RTL") = TESSERA_HAS_RTL != 0;
  nb::class_<EngineOptions>(module, "Options").def(nb::new_(&engine_options));
  nb::class_<ConvShape>(module, "ConvShape")
      .def(nb::new_(&conv_shape))
      .def("output", [](const ConvShape& shape) {
        const Extent size = shape.output();
        return Pair{size.height, size.width};
      });
  module.def("matmul", matmul, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("conv2d", conv2d);
}

}  // namespace tessera
