// The inner loop: dot_block() for one row of A and a panel of B's columns, a column in each lane.
//
// A product of two FP16 numbers is exact in FP32. Multiplying it by 2^(F - E) and converting with
// truncation aligns it; the terms are added as integers; and converting back, while the processor
// rounds toward zero, gives the FP32 result. E needs the operands' exponents, which are packed
// beside them in 16 bits, so that one instruction serves two vectors of sums.
#if defined(TESSERA_FAST_KERNEL) == defined(HWY_TARGET_TOGGLE)  // once for each path
#ifdef TESSERA_FAST_KERNEL
#undef TESSERA_FAST_KERNEL
#else
#define TESSERA_FAST_KERNEL
#endif

#include "model/dot.hpp"
#include "model/fast/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::fast::HWY_NAMESPACE {

constexpr std::size_t kVectors = 4;  // independent chains, which hide each other's latency
constexpr std::size_t kWidth = kVectors * kLanes;

// A 16-bit exponent is laid out as the upper half of an FP32. B's carry the bias and A's do not, so
// their sum is the product's. A zero's is so low that its products' exponents are negative numbers.
constexpr std::int16_t exponent_field(int exponent) { return power_bits(exponent) >> 16; }
constexpr std::int16_t kExponentMask = exponent_field(128);
constexpr std::int16_t kExponentOfZero = exponent_field(-150);

/// The exponents, as dot_block() counts them, of FP16 values given as the upper halves of FP32s.
HWY_INLINE Shorts half_exponents(Shorts upper) {
  const Shorts field = upper & hn::Set(kI16, kExponentMask);
  return hn::IfThenElse(field == hn::Zero(kI16), hn::Set(kI16, kExponentOfZero),
                        hn::Max(field, hn::Set(kI16, exponent_field(-14))));
}

/// Packed values with their exponents. A has k running along each row, and an exponent in both
/// halves of a word. B has kWidth columns for each k; a word's upper half belongs to an even vector
/// and its lower half to the next.
struct Packed {
  float* values;
  std::int32_t* exponents;
};

/// A block's sum as an FP32, truncated. With `kSticky`, its lowest bit records what was dropped.
template <Arch kArch, bool kSticky>
HWY_INLINE Floats add_terms(Ints products, Ints c) {
  constexpr ArchInfo kUnit = info(kArch);
  if constexpr (kUnit.products << (kUnit.fraction_bits + 2) < 1U << 31) {
    const Ints sum = products + c;
    const Floats result = hn::ConvertTo(kF32, sum);
    return kSticky ? with_sticky_bit(result, truncate(result) == sum) : result;
  } else {  // the products alone fill 32 bits, so add two parts that are each exact in FP32
    const Ints coarse = hn::ShiftRight<8>(products) + hn::ShiftRight<8>(c);
    const Floats high = hn::ConvertTo(kF32, coarse) * power(8);
    const Floats low = hn::ConvertTo(kF32, products + c - hn::ShiftLeft<8>(coarse));
    const Floats result = high + low;
    return kSticky ? with_sticky_bit(result, result - high == low) : result;
  }
}

/// `max(x - y, 0)` of each lane's upper half; the lower half becomes zero if y's is not less.
HWY_INLINE Floats subtract_upper(Ints x, Ints y) {
  return as_floats(hn::SaturatedSub(hn::BitCast(kU16, x), hn::BitCast(kU16, y)));
}

/// One block for each of kWidth sums, which enter as `kC` values and leave as `kD` values. Without
/// `kSpecial`, the operands are finite, and so is an FP32 sum.
template <Arch kArch, Format kC, Format kD, bool kSpecial>
HWY_INLINE void add_block(Packed a, Packed b, Floats (&sums)[kVectors]) {
  constexpr ArchInfo kUnit = info(kArch);
  constexpr bool kHalf = kD == Format::fp16;

  Shorts largest[kVectors / 2];
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kUnit.products; ++k) {
    const Shorts left = as_shorts(ints(a.exponents[k]));
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kVectors / 2; ++v) {
      const Shorts sum =
          left + as_shorts(hn::Load(kI32, b.exponents + k * kWidth / 2 + v * kLanes));
      if (k > 0) {
        largest[v] = hn::Max(largest[v], sum);
      } else {
        largest[v] = kHalf ? hn::Max(sum, hn::Set(kI16, exponent_field(kUnit.floor))) : sum;
      }
    }
  }

  // E is in the upper half of each lane. If all terms are zero, `scale` is some finite number.
  Ints exponent[kVectors];
  Floats scale[kVectors];
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Ints pair = as_ints(largest[v / 2]);
    const Shorts c = kC == Format::fp16 ? half_exponents(as_shorts(sums[v]))
                                        : as_shorts(as_ints(sums[v]) & ints(kInfinity));
    exponent[v] = as_ints(hn::Max(c, as_shorts(v % 2 == 0 ? pair : hn::ShiftLeft<16>(pair))));
    constexpr std::uint32_t kUnity = 0U + power_bits(kUnit.fraction_bits) + power_bits(0);
    scale[v] = subtract_upper(ints(static_cast<std::int32_t>(kUnity)), exponent[v]);
  }

  Ints products[kVectors];
  Floats ieee[kVectors];  // an infinity or NaN exactly where the Tensor Core's result is one
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kUnit.products; ++k) {
    const Floats left = hn::Set(kF32, a.values[k]);
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Floats product = left * hn::Load(kF32, b.values + k * kWidth + v * kLanes);
      const Ints aligned = truncate(product * scale[v]);
      products[v] = k == 0 ? aligned : products[v] + aligned;
      if (kSpecial) ieee[v] = (k == 0 ? sums[v] : ieee[v]) + product;
    }
  }

#pragma GCC unroll 8
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Floats unit = subtract_upper(exponent[v], ints(kUnit.fraction_bits << 23 | 0xffff));
    Floats d = add_terms<kArch, kHalf>(products[v], truncate(sums[v] * scale[v])) * unit;
    if (kHalf) d = round_to_half(d);
    const Floats other = kSpecial ? ieee[v] : sums[v];
    sums[v] = kSpecial || kHalf ? hn::IfThenElse(is_special(other), other, d) : d;
  }
}

/// Rows of sums, and a whole number of blocks to add to each.
struct Panel {
  Packed a;
  Packed b;
  float* sums;
  std::size_t rows;
  std::size_t depth;
  std::size_t a_stride;
  std::size_t sums_stride;
};

template <Arch kArch, Format kC, Format kD, bool kSpecial>
HWY_NOINLINE void add_panel(Panel panel) {
  const auto [a, b, all_sums, rows, depth, a_stride, sums_stride] = panel;
  for (std::size_t row = 0; row < rows; ++row) {
    float* const home = all_sums + row * sums_stride;
    Floats sums[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) sums[v] = hn::Load(kF32, home + v * kLanes);
    for (std::size_t k = 0; k < depth; k += info(kArch).products) {
      const std::size_t at = row * a_stride + k;
      add_block<kArch, kC, kD, kSpecial>({a.values + at, a.exponents + at},
                                         {b.values + k * kWidth, b.exponents + k * kWidth / 2},
                                         sums);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) hn::Store(sums[v], kF32, home + v * kLanes);
  }
}

using Kernel = void (*)(Panel);

template <Format kChain, bool kSpecial>
Kernel kernel(Arch arch) {
  if (arch == Arch::volta) return add_panel<Arch::volta, kChain, kChain, kSpecial>;
  if (arch == Arch::ampere) return add_panel<Arch::ampere, kChain, kChain, kSpecial>;
  return add_panel<Arch::hopper, kChain, kChain, kSpecial>;
}

inline Kernel kernel(Arch arch, Format chain, bool special) {
  if (chain == Format::fp16) {
    return special ? kernel<Format::fp16, true>(arch) : kernel<Format::fp16, false>(arch);
  }
  return special ? kernel<Format::fp32, true>(arch) : kernel<Format::fp32, false>(arch);
}

}  // namespace tessera::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
