// Matrices of FP16 or FP32 bits: a view with any strides, and a row-major owner.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <vector>

#include "model/formats.hpp"

namespace tessera {

/// Somebody else's matrix. Strides count elements, and may be zero or negative.
template <class Byte>
struct BasicView {
  Byte* data = nullptr;
  Format format = Format::fp16;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t col_stride = 1;

  Byte* address(std::size_t row, std::size_t col) const {
    const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(row) * row_stride +
                                 static_cast<std::ptrdiff_t>(col) * col_stride;
    return data + index * static_cast<std::ptrdiff_t>(size_of(format));
  }

  Half half(std::size_t row, std::size_t col) const {
    Half value;
    std::memcpy(&value.bits, address(row, col), sizeof value.bits);
    return value;
  }

  Scalar get(std::size_t row, std::size_t col) const {
    if (format == Format::fp16) return scalar(half(row, col));
    Scalar value;
    std::memcpy(&value.bits, address(row, col), sizeof value.bits);
    return value;
  }

  void set(std::size_t row, std::size_t col, std::uint32_t bits) const {
    if (format == Format::fp16) {
      const auto low = static_cast<std::uint16_t>(bits);
      std::memcpy(address(row, col), &low, sizeof low);
    } else {
      std::memcpy(address(row, col), &bits, sizeof bits);
    }
  }

  BasicView transposed() const { return {data, format, cols, rows, col_stride, row_stride}; }

  BasicView block(std::size_t row, std::size_t col, std::size_t height, std::size_t width) const {
    return {address(row, col), format, height, width, row_stride, col_stride};
  }

  operator BasicView<const std::byte>() const {
    return {data, format, rows, cols, row_stride, col_stride};
  }
};

using View = BasicView<std::byte>;
using ConstView = BasicView<const std::byte>;

/// A row-major matrix, zero at first.
class Matrix {
 public:
  Matrix(Format format, std::size_t rows, std::size_t cols)
      : format_(format), rows_(rows), cols_(cols), bytes_(rows * cols * size_of(format)) {}

  Format format() const { return format_; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }

  View view() { return {bytes_.data(), format_, rows_, cols_, stride(), 1}; }
  ConstView view() const { return {bytes_.data(), format_, rows_, cols_, stride(), 1}; }

  friend bool operator==(const Matrix&, const Matrix&) = default;

 private:
  std::ptrdiff_t stride() const { return static_cast<std::ptrdiff_t>(cols_); }

  Format format_;
  std::size_t rows_;
  std::size_t cols_;
  std::vector<std::byte> bytes_;
};

/// `D = A*B + C`, each element one dot(). A and B are FP16. C has D's format, is zero when absent,
/// and may be D itself.
struct Gemm {
  ConstView a;
  ConstView b;
  std::optional<ConstView> c;
  View d;

  std::uint64_t macs() const { return std::uint64_t{d.rows} * d.cols * a.cols; }
};

/// Called now and then on the caller's thread with the share done, 0 to 1. Throw to stop the work.
using Progress = std::function<void(double)>;

}  // namespace tessera
