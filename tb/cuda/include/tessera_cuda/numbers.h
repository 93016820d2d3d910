// Bit casts, and conversions to integers that saturate as a GPU's do.
#pragma once

#include <math.h>

#include <limits>

namespace tessera {
namespace cuda {

template <class To, class From>
To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

/// `whole` has been rounded already. NaN gives 0, or the top bit alone in 64 bits.
template <class Integer>
Integer saturate(double whole) {
  using Limits = std::numeric_limits<Integer>;
  if (whole != whole) return static_cast<Integer>(sizeof(Integer) == 8 ? 1ULL << 63 : 0);
  if (whole <= static_cast<double>(Limits::min())) return Limits::min();
  return whole >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(whole);
}

}  // namespace cuda
}  // namespace tessera

/// Defines name_rn, name_rz, name_ru and name_rd.
#define TESSERA_TO_INTEGER(name, From, To)                                                \
  inline To name##_rn(From x) { return tessera::cuda::saturate<To>(__builtin_rint(x)); }  \
  inline To name##_rz(From x) { return tessera::cuda::saturate<To>(__builtin_trunc(x)); } \
  inline To name##_ru(From x) { return tessera::cuda::saturate<To>(__builtin_ceil(x)); }  \
  inline To name##_rd(From x) { return tessera::cuda::saturate<To>(__builtin_floor(x)); }
