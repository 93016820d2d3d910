// The public interface: checks the arguments, and hands the work to an Engine.
#include "tessera/tessera.hpp"

#include <fmt/format.h>

#include <bit>
#include <cfenv>
#include <cmath>

#include "api/buffer.hpp"
#include "api/conv.hpp"
#include "api/engine.hpp"

namespace tessera {
namespace {

// Round to nearest, with subnormals and no traps, whatever the caller has set.
class DefaultEnvironment {
 public:
  DefaultEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultEnvironment(const DefaultEnvironment&) = delete;
  DefaultEnvironment& operator=(const DefaultEnvironment&) = delete;
  ~DefaultEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// The `rows` x `cols` matrix that `array` holds, perhaps as its transpose.
template <class Byte>
BasicView<Byte> operand(const char* label, const BasicView<Byte>& array, std::size_t rows,
                        std::size_t cols, bool transposed, std::size_t stride) {
  if (transposed) return operand(label, array, cols, rows, false, stride).transposed();
  if (stride == 0) stride = cols;
  if (stride < cols) {
    throw Error(fmt::format("{}'s leading dimension is {}, but its stored rows have {} values",
                            label, stride, cols));
  }
  const std::size_t needed =
      rows == 0 || cols == 0 ? 0 : checked_product({rows - 1, stride}) + checked_product({cols});
  if (array.cols < needed) {
    throw Error(
        fmt::format("{} is stored as {}x{} with leading dimension {}, which needs {} "
                    "values, but there are {}",
                    label, rows, cols, stride, needed, array.cols));
  }
  return fold(array, 0, rows, cols, stride);
}

Gemm product(const GemmShape& shape, std::span<const Half> a, std::span<const Half> b,
             const View& c) {
  return {operand("A", as_row(a), shape.m, shape.k, shape.transpose_a, shape.lda),
          operand("B", as_row(b), shape.k, shape.n, shape.transpose_b, shape.ldb), std::nullopt,
          operand("C", c, shape.m, shape.n, false, shape.ldc)};
}

float read(const ConstView& matrix, std::size_t i, std::size_t j) {
  return matrix.format == Format::fp16 ? to_float(matrix.half(i, j))
                                       : std::bit_cast<float>(matrix.get(i, j).bits);
}

void scale_and_add(float alpha, const ConstView& sums, float beta, const View& c) {
  const DefaultEnvironment environment;
  for (std::size_t i = 0; i < c.rows; ++i) {
    for (std::size_t j = 0; j < c.cols; ++j) {
      const float sum = read(sums, i, j);
      const float d = beta == 0 ? alpha * sum : std::fma(alpha, sum, beta * read(c, i, j));
      const bool as_it_is = c.format == Format::fp32 && !std::isnan(d);
      c.set(i, j, as_it_is ? std::bit_cast<std::uint32_t>(d) : from_double(d, c.format).bits);
    }
  }
}

}  // namespace

Half round_to_half(double value) { return to_half(value); }
float to_float(Half value) { return static_cast<float>(to_double(scalar(value))); }

struct Context::State {
  Engine engine;
  Progress progress;

  Report run(const Gemm& gemm) {
    const GemmReport report = engine.gemm(gemm, progress);
    return {report.macs, report.counters ? report.counters->cycles : 0, report.seconds};
  }

  Report gemm(float alpha, Gemm gemm, float beta) {
    // By its bits: in a caller's denormals-are-zero mode, a tiny beta would compare equal to zero.
    if (alpha == 1 && std::bit_cast<std::uint32_t>(beta) == 0) return run(gemm);
    const View c = gemm.d;
    Matrix sums(c.format, c.rows, c.cols);
    gemm.d = sums.view();
    const Report report = run(gemm);
    scale_and_add(alpha, sums.view(), beta, c);
    return report;
  }

  Report mma(Gemm gemm) {
    gemm.c = gemm.d;
    return run(gemm);
  }
};

Context::Context(Options options) {
  EngineOptions engine;
  engine.backend = options.backend;
  engine.arch = options.arch;
  engine.threads = options.threads;
  engine.port = std::move(options.port);
  state_ = std::make_unique<State>(State{Engine(std::move(engine)), std::move(options.progress)});
}

Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

Report Context::gemm(const GemmShape& shape, float alpha, std::span<const Half> a,
                     std::span<const Half> b, float beta, std::span<float> c) {
  return state_->gemm(alpha, product(shape, a, b, as_row(c)), beta);
}

Report Context::gemm(const GemmShape& shape, float alpha, std::span<const Half> a,
                     std::span<const Half> b, float beta, std::span<Half> c) {
  return state_->gemm(alpha, product(shape, a, b, as_row(c)), beta);
}

Report Context::mma(const GemmShape& shape, std::span<const Half> a, std::span<const Half> b,
                    std::span<float> c) {
  return state_->mma(product(shape, a, b, as_row(c)));
}

Report Context::mma(const GemmShape& shape, std::span<const Half> a, std::span<const Half> b,
                    std::span<Half> c) {
  return state_->mma(product(shape, a, b, as_row(c)));
}

Report Context::conv2d(const ConvShape& shape, std::span<const Half> input,
                       std::span<const Half> weights, std::span<const float> bias,
                       std::span<float> output) {
  const Conv conv{shape, as_row(input), as_row(weights), as_row(bias), as_row(output)};
  return convolve(state_->engine, conv, state_->progress);
}

Report Context::conv2d(const ConvShape& shape, std::span<const Half> input,
                       std::span<const Half> weights, std::span<const Half> bias,
                       std::span<Half> output) {
  const Conv conv{shape, as_row(input), as_row(weights), as_row(bias), as_row(output)};
  return convolve(state_->engine, conv, state_->progress);
}

}  // namespace tessera
