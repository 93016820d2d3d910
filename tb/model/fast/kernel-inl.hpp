// The inner loop: dot_block() for one row of A and a panel of B's columns, a column in each lane.
//
// A product of two inputs is exact in FP32. Adding F - E to its exponent field and converting with
// truncation aligns it; the terms are added as integers; and converting back, while the processor
// rounds toward zero, gives the FP32 result. E needs the operands' exponents, which are packed
// beside them in 16 bits, so that one instruction serves two vectors of sums.
#if defined(TESSERA_FAST_KERNEL) == defined(HWY_TARGET_TOGGLE)  // once for each path
#ifdef TESSERA_FAST_KERNEL
#undef TESSERA_FAST_KERNEL
#else
#define TESSERA_FAST_KERNEL
#endif

#include <array>
#include <utility>

#include "model/dot.hpp"
#include "model/fast/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::fast::HWY_NAMESPACE {

constexpr std::size_t kVectors = 4;  // independent chains, which hide each other's latency
constexpr std::size_t kWidth = kVectors * kLanes;

// A zero has no exponent to add to. It still converts to zero if what is added is 0 to 126, so this
// kernel serves a window of that many values of E. A and the sums are divided by 2^prescale(F),
// which puts the top of the window at F. Beside a sum at the top, every product that the kernel
// takes is truncated to nothing, so no sum grows out of the window.
constexpr int kHighestSum = 57;
constexpr int kHighestProduct = 30;
constexpr int kLowestTerm = kHighestSum - 126;
constexpr int kHighestFactor = 40;
constexpr int kLowestFactor = -80;  // still a normal number after the division
constexpr int prescale(int fraction_bits) { return kHighestSum - fraction_bits; }

// A 16-bit exponent is laid out as the upper half of an FP32. B's carry the bias and A's do not, so
// their sum is the product's. A zero's is so low that its products lie below the window.
constexpr std::int16_t exponent_field(int exponent) { return power_bits(exponent) >> 16; }
constexpr std::int16_t kExponentMask = exponent_field(128);
constexpr std::int16_t kExponentOfZero = exponent_field(kLowestTerm - kHighestFactor);

/// The exponents, as dot_block() counts them, of values given as the upper halves of FP32s.
HWY_INLINE Shorts exponents_of(Shorts upper, int min_exponent, std::int16_t of_zero) {
  const Shorts field = upper & hn::Set(kI16, kExponentMask);
  return hn::IfThenElse(field == hn::Zero(kI16), hn::Set(kI16, of_zero),
                        hn::Max(field, hn::Set(kI16, exponent_field(min_exponent))));
}

/// Packed values with their exponents. A has k running along each row, and an exponent in both
/// halves of a word. B has kWidth columns for each k; a word's upper half belongs to an even vector
/// and its lower half to the next.
struct Packed {
  float* values;
  std::int32_t* exponents;
};

/// Rows of sums, and a whole number of blocks to add to each.
struct Panel {
  Packed a;
  Packed b;
  float* sums;
  std::size_t rows;
  std::size_t depth;
  std::size_t a_stride;
  std::size_t sums_stride;
  int floor;  ///< for the sums' format
};

/// What a kernel is compiled for. Units that differ only in their floors share one.
struct Shape {
  std::size_t products;
  int fraction_bits;
  int result_bits;
};

constexpr Shape shape_of(const ArchInfo& unit) {
  return {unit.products, unit.fraction_bits, unit.result_bits};
}

/// A block's sum as an FP32, truncated. With `kSticky`, its lowest bit records what was dropped.
/// Without `kFits`, the products alone may fill 32 bits.
template <bool kFits, bool kSticky>
HWY_INLINE Floats add_terms(Ints products, Ints c) {
  if constexpr (kFits) {
    const Ints sum = products + c;
    const Floats result = hn::ConvertTo(kF32, sum);
    return kSticky ? with_sticky_bit(result, truncate(result) == sum) : result;
  } else {  // add two parts that are each exact in FP32
    const Ints coarse = hn::ShiftRight<8>(products) + hn::ShiftRight<8>(c);
    const Floats high = hn::ConvertTo(kF32, coarse) * power(8);
    const Floats low = hn::ConvertTo(kF32, products + c - hn::ShiftLeft<8>(coarse));
    const Floats result = high + low;
    return kSticky ? with_sticky_bit(result, result - high == low) : result;
  }
}

/// `max(x - y, 0)` in each half of each lane.
HWY_INLINE Ints subtract_halves(Ints x, Ints y) {
  return as_ints(hn::SaturatedSub(hn::BitCast(kU16, x), hn::BitCast(kU16, y)));
}

/// One block for each of kWidth sums, which enter as `kC` values and leave as `kD` values. Without
/// `kSpecial`, the operands are finite, and so is an FP32 sum.
template <Shape kUnit, Format kC, Format kD, bool kSpecial>
HWY_INLINE void add_block(Packed a, Packed b, Shorts floor, Floats (&sums)[kVectors]) {
  constexpr bool kHalf = kD == Format::fp16;
  constexpr bool kFits = kUnit.products << (kUnit.fraction_bits + 2) < 1U << 31;
  constexpr int kPrescale = prescale(kUnit.fraction_bits);

  Shorts largest[kVectors / 2];
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kUnit.products; ++k) {
    const Shorts left = as_shorts(ints(a.exponents[k]));
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors / 2; ++v) {
      const Shorts right = as_shorts(hn::Load(kI32, b.exponents + k * kWidth / 2 + v * kLanes));
      largest[v] = hn::Max(k == 0 ? floor : largest[v], left + right);
    }
  }

  Ints shift[kVectors];  // F - E, in the exponent's place
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Ints pair = as_ints(largest[v / 2]);
    const Shorts c = kC == Format::fp16
                         ? exponents_of(as_shorts(sums[v]), info(kC).min_exponent() - kPrescale, 0)
                         : as_shorts(as_ints(sums[v]) & ints(kInfinity));
    const Shorts exponent = hn::Max(c, as_shorts(v % 2 == 0 ? pair : hn::ShiftLeft<16>(pair)));
    shift[v] = subtract_halves(ints(power_bits(kUnit.fraction_bits)), as_ints(exponent));
  }

  Ints products[kVectors];
  Floats ieee[kVectors];  // an infinity or NaN exactly where the Tensor Core's result is one
#pragma GCC unroll 32
  for (std::size_t k = 0; k < kUnit.products; ++k) {
    const Floats left = hn::Set(kF32, a.values[k]);
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Floats product = left * hn::Load(kF32, b.values + k * kWidth + v * kLanes);
      const Ints aligned = truncate(as_floats(as_ints(product) + shift[v]));
      products[v] = k == 0 ? aligned : products[v] + aligned;
      if (kSpecial) ieee[v] = (k == 0 ? sums[v] : ieee[v]) + product;
    }
  }

#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Ints c = truncate(as_floats(as_ints(sums[v]) + shift[v]));
    Ints bits = subtract_halves(as_ints(add_terms<kFits, kHalf>(products[v], c)), shift[v]);
    if (!kHalf && kUnit.result_bits < 24) bits = bits & ints(-(1 << (24 - kUnit.result_bits)));
    Floats d = as_floats(bits);
    if (kHalf) d = round_to_half(d * power(kPrescale)) * power(-kPrescale);
    const Floats other = kSpecial ? ieee[v] : sums[v];
    sums[v] = kSpecial || kHalf ? hn::IfThenElse(is_special(other), other, d) : d;
  }
}

template <Shape kUnit, Format kC, Format kD, bool kSpecial>
HWY_NOINLINE void add_panel(const Panel& panel) {
  constexpr int kPrescale = prescale(kUnit.fraction_bits);
  const auto [a, b, all_sums, rows, depth, a_stride, sums_stride, lowest] = panel;
  const Shorts floor = hn::Set(kI16, exponent_field(std::max(lowest, kLowestTerm) - kPrescale));
  for (std::size_t row = 0; row < rows; ++row) {
    float* const home = all_sums + row * sums_stride;
    Floats sums[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v)
      sums[v] = hn::Load(kF32, home + v * kLanes) * power(-kPrescale);
    for (std::size_t k = 0; k < depth; k += kUnit.products) {
      const std::size_t at = row * a_stride + k;
      add_block<kUnit, kC, kD, kSpecial>({a.values + at, a.exponents + at},
                                         {b.values + k * kWidth, b.exponents + k * kWidth / 2},
                                         floor, sums);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v)
      hn::Store(sums[v] * power(kPrescale), kF32, home + v * kLanes);
  }
}

struct Kernels {
  void (*finite)(const Panel&) = nullptr;
  void (*special)(const Panel&) = nullptr;
};

/// Those for a chain in `chain`, on the row of kUnits with that index.
template <std::size_t kRow = 0>
Kernels kernels(std::size_t row, Format chain) {
  if constexpr (kRow < kUnits.size()) {
    if (row != kRow) return kernels<kRow + 1>(row, chain);
    constexpr Shape kUnit = shape_of(kUnits[kRow].unit);
    constexpr Format kHalf = Format::fp16;
    constexpr Format kSingle = Format::fp32;
    if constexpr (accumulates({kUnits[kRow].input}, kHalf)) {
      if (chain == kHalf)
        return {add_panel<kUnit, kHalf, kHalf, false>, add_panel<kUnit, kHalf, kHalf, true>};
    }
    return {add_panel<kUnit, kSingle, kSingle, false>, add_panel<kUnit, kSingle, kSingle, true>};
  }
  return {};
}

}  // namespace tessera::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
