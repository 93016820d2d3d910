// For capture.cu: corner cases for BF16, TF32 and FP8, and random numbers for every format.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

struct Shape {
  const char* name;
  int exponent_bits;
  int fraction_bits;
  int ignored_bits;

  int bits() const { return 1 + exponent_bits + fraction_bits + ignored_bits; }
  int depth() const { return 256 / bits(); }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint32_t minus() const { return 1U << (bits() - 1); }
  uint32_t power(int exponent) const {  // a normal number
    return uint32_t(exponent + bias()) << (fraction_bits + ignored_bits);
  }
};

struct Terms {
  uint32_t a[32];
  uint32_t b[32];
  uint32_t c;
};

// Mostly near `centre`, so that terms meet and cancel; sometimes at an edge of the format.
inline uint32_t random_number(std::mt19937& random, int exponent_bits, int fraction_bits,
                              int centre) {
  const int top = (1 << exponent_bits) - 1;
  const uint32_t ones = (1U << fraction_bits) - 1;
  const uint32_t fractions[] = {0, 1, ones, uint32_t(random() & ones), uint32_t(random() & ones)};
  uint32_t fraction = fractions[random() % 5];
  int exponent = top / 2 + centre + int(random() % 5) - 2;
  exponent = exponent < 0 ? 0 : exponent >= top ? top - 1 : exponent;
  const uint32_t kind = random() % 512;
  if (kind < 2) exponent = top;
  if (kind >= 2 && kind < 96) exponent = 0;
  if (kind % 2 == 0 && kind < 128) fraction = 0;
  return ((random() & 1) << exponent_bits | exponent) << fraction_bits | fraction;
}

// Two huge products cancel, and wipe out the small ones of their own block.
inline std::vector<Terms> cancelling_pairs(const Shape& a, const Shape& b) {
  std::vector<Terms> cases;
  const int huge = std::min({a.bias(), b.bias(), 20});
  for (int second = 1; second < a.depth(); ++second) {
    Terms one{};
    for (int k = 0; k < a.depth(); ++k) one.a[k] = a.power(-(k % 6)), one.b[k] = b.power(0);
    one.a[0] = a.power(huge);
    one.a[second] = a.power(huge) | a.minus();
    one.b[0] = one.b[second] = b.power(huge);
    cases.push_back(one);
  }
  return cases;
}

// 2^-148 less a product that shrinks until the floor of the common exponent drops it.
inline std::vector<Terms> below_fp32(const Shape& shape) {
  std::vector<Terms> cases;
  for (int exponent = -146; exponent >= -165; --exponent) {
    cases.push_back({{shape.power(-74), shape.power(-80) | shape.minus()},
                     {shape.power(-74), shape.power(exponent + 80)},
                     0});
  }
  return cases;
}

// Each case has a scale: anywhere in the formats' range, or where the result underflows or
// overflows. Some spread their terms wider than the unit keeps, and some have few or none.
inline Terms random_terms(std::mt19937& random, const Shape& a, const Shape& b, bool fp16) {
  const auto between = [&](int low, int high) { return low + int(random() % (high - low + 1)); };
  const auto factor = [&](const Shape& shape, int centre) {
    const uint32_t number = random_number(random, shape.exponent_bits, shape.fraction_bits, centre);
    return uint32_t(number << shape.ignored_bits | (random() & ((1U << shape.ignored_bits) - 1)));
  };
  const int a_centre = between(-a.bias(), a.bias());
  int b_centre = between(-b.bias(), b.bias());
  const int edge = random() % 4;
  if (a.exponent_bits == 8 && edge < 2) b_centre = between(-155, -120) - a_centre;
  if (a.exponent_bits == 8 && edge == 2) b_centre = between(120, 130) - a_centre;
  if (fp16 && edge < 2) b_centre = between(-30, 12) - a_centre;
  const int spread = random() % 2 == 0 ? 0 : between(0, a.bits() == 8 ? 8 : 16);
  const int present = random() % 4 == 0 ? between(0, 3) : a.depth();

  Terms one{};
  for (int k = 0; k < a.depth(); ++k) {
    one.a[k] = factor(a, a_centre - between(0, spread));
    one.b[k] = factor(b, b_centre - between(0, spread));
    if (between(1, a.depth()) > present) {
      one.a[k] &= a.minus();
    } else if (k > 0 && random() % 4 == 0) {  // nearly cancel an earlier product
      const int other = random() % k;
      one.a[k] = one.a[other] ^ a.minus();
      one.b[k] = one.b[other] ^ (random() % 2) << b.ignored_bits;
    }
  }
  const int c_centre = a_centre + b_centre + between(-spread, spread);
  one.c = fp16 ? random_number(random, 5, 10, c_centre) : random_number(random, 8, 23, c_centre);
  return one;
}
