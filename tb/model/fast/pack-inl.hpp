// From matrices with any strides to the dense FP32 operands that the inner loop reads.
#if defined(TESSERA_FAST_PACK) == defined(HWY_TARGET_TOGGLE)  // once for each path
#ifdef TESSERA_FAST_PACK
#undef TESSERA_FAST_PACK
#else
#define TESSERA_FAST_PACK
#endif

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "model/fast/kernel-inl.hpp"
#include "model/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::fast::HWY_NAMESPACE {

constexpr std::size_t kSquare = 8;  // FP16 values in 128 bits

/// Copies 8x8 FP16 values whose columns are contiguous to a place where the rows are.
HWY_INLINE void transpose_square(const ConstView& from, const View& to) {
  constexpr hn::Full128<std::uint16_t> kLine;
  constexpr hn::Full128<std::uint8_t> kBytes;
  hn::Vec<decltype(kLine)> lines[kSquare];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSquare; ++i) {
    const std::byte* const column =
        from.data + static_cast<std::ptrdiff_t>(i) * from.col_stride * 2;
    lines[i] = hn::BitCast(kLine, hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(column)));
  }
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {  // three perfect shuffles
    hn::Vec<decltype(kLine)> mixed[kSquare];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kSquare / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(kLine, lines[i], lines[i + kSquare / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(kLine, lines[i], lines[i + kSquare / 2]);
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kSquare; ++i) lines[i] = mixed[i];
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kSquare; ++i) {
    std::byte* const row = to.data + static_cast<std::ptrdiff_t>(i) * to.row_stride * 2;
    hn::StoreU(hn::BitCast(kBytes, lines[i]), kBytes, reinterpret_cast<std::uint8_t*>(row));
  }
}

template <std::ptrdiff_t kSize>
void copy_elements(ConstView from, View to) {
  for (std::size_t i = 0; i < to.rows; ++i) {
    const std::byte* const source = from.address(i, 0);
    std::byte* const target = to.address(i, 0);
    for (std::ptrdiff_t j = 0; j < static_cast<std::ptrdiff_t>(to.cols); ++j) {
      std::memcpy(target + j * to.col_stride * kSize, source + j * from.col_stride * kSize, kSize);
    }
  }
}

/// Copies between two views of one shape and format.
inline void copy(ConstView from, View to) {
  if (to.rows > 1 && (to.cols == 1 || std::abs(to.row_stride) < std::abs(to.col_stride))) {
    from = from.transposed();
    to = to.transposed();
  }
  if (from.col_stride == 1 && to.col_stride == 1) {
    const std::size_t bytes = to.cols * size_of(to.format);
    for (std::size_t i = 0; i < to.rows; ++i) {
      if (bytes == 2 * kWidth) {  // a panel's row: a constant size saves a call
        std::memcpy(to.address(i, 0), from.address(i, 0), 2 * kWidth);
      } else {
        std::memcpy(to.address(i, 0), from.address(i, 0), bytes);
      }
    }
  } else if (to.format == Format::fp32) {
    copy_elements<4>(from, to);
  } else if (from.row_stride != 1 || to.col_stride != 1 || std::min(to.rows, to.cols) < kSquare) {
    copy_elements<2>(from, to);
  } else {  // at a ragged edge, the last square overlaps the one before it
    for (std::size_t j = 0; j < to.cols; j += kSquare) {
      const std::size_t col = std::min(j, to.cols - kSquare);
      for (std::size_t i = 0; i < to.rows; i += kSquare) {
        const std::size_t row = std::min(i, to.rows - kSquare);
        transpose_square(from.block(row, col, kSquare, kSquare),
                         to.block(row, col, kSquare, kSquare));
      }
    }
  }
}

/// Copies `from` into the corner of a row-major matrix that is otherwise zero.
inline void gather(const ConstView& from, void* dense, std::size_t rows, std::size_t cols) {
  if (from.rows < rows || from.cols < cols)
    std::memset(dense, 0, rows * cols * size_of(from.format));
  copy(from, {static_cast<std::byte*>(dense), from.format, from.rows, from.cols,
              static_cast<std::ptrdiff_t>(cols), 1});
}

HWY_INLINE bool any_special(Shorts largest_exponent) {
  return !hn::AllFalse(kI16, largest_exponent == hn::Set(kI16, kExponentMask));
}

/// The upper halves of two vectors of FP32, in one.
HWY_INLINE Shorts upper_halves(Floats even, Floats odd) {
  return hn::OddEven(as_shorts(even), as_shorts(hn::ShiftRight<16>(as_ints(odd))));
}

// Each of these packs `count` values, and says whether an infinity or NaN is among them.

inline bool pack_a(const std::uint16_t* halves, std::size_t count, Packed to) {
  Shorts largest = hn::Zero(kI16);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Floats values = widen(hn::Load(kHalves, halves + i));
    const Shorts exponents = half_exponents(upper_halves(values, values));
    largest = hn::Max(largest, exponents);
    hn::Store(values, kF32, to.values + i);
    hn::Store(as_ints(exponents - hn::Set(kI16, exponent_field(0))), kI32, to.exponents + i);
  }
  return any_special(largest);
}

inline bool pack_b(const std::uint16_t* halves, std::size_t count, Packed to) {
  Shorts largest = hn::Zero(kI16);
  for (std::size_t i = 0; i < count; i += 2 * kLanes) {
    const Floats even = widen(hn::Load(kHalves, halves + i));
    const Floats odd = widen(hn::Load(kHalves, halves + i + kLanes));
    const Shorts exponents = half_exponents(upper_halves(even, odd));
    largest = hn::Max(largest, exponents);
    hn::Store(even, kF32, to.values + i);
    hn::Store(odd, kF32, to.values + i + kLanes);
    hn::Store(as_ints(exponents), kI32, to.exponents + i / 2);
  }
  return any_special(largest);
}

}  // namespace tessera::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
