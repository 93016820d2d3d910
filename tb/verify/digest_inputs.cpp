#include "verify/digest_inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <bit>
#include <random>

namespace tessera {
namespace {

constexpr std::size_t kOperandsPerTile = DigestRun::kSide * DigestRun::kDepth;
constexpr std::size_t kResultsPerTile = DigestRun::kSide * DigestRun::kSide;
constexpr std::size_t kFirstNearOne = 8'192;
constexpr std::size_t kFirstDirected = 16'384;

// The first element of a directed tile; the rest of the tile is zero.
struct Directed {
  std::array<std::uint16_t, DigestRun::kDepth> a;
  std::array<std::uint16_t, DigestRun::kDepth> b;
  std::uint32_t c_fp32;
  std::uint16_t c_fp16;
};

// The runs with an FP16 C leave out the first.
constexpr std::array<Directed, 11> kDirected{{
    {{0xf000, 0xb800, 0xb400, 0xb000}, {0x6400, 0x3c00, 0x3c00, 0x3c00}, 0x4b000000, 0},
    {{0x0c01}, {0x0c03}, 0, 0},
    {{0x0c00, 0x0001}, {0x0800, 0x0020}, 0, 0},
    {{0x0200}, {0x0200}, 0xbf800000, 0xbc00},
    {{0x8200}, {0x0200}, 0x3f800000, 0x3c00},
    {{0x3c00, 0xbc00}, {0x3c00, 0x3c00}, 0, 0},
    {{}, {}, 0x80000000, 0x8000},
    {{}, {}, 1, 1},
    {{0x7e01}, {0x3c00}, 0, 0},
    {{0x7c00, 0xfc00}, {0x3c00, 0x3c00}, 0, 0},
    {{0x7c00}, {}, 0, 0},
}};

// NumPy's PCG64, as a stream of 32-bit words.
class RandomBits {
 public:
  std::uint32_t next(Format format) {
    if (!high_half_) {
      state_ = state_ * join(0x2360ed051fc65da4, 0x4385df649fccf645) +
               join(0x922af2da2645f895, 0xa19857b95740937b);
      output_ = std::rotr(static_cast<std::uint64_t>(state_ >> 64 ^ state_),
                          static_cast<int>(state_ >> 122));
    }
    const auto word = static_cast<std::uint32_t>(high_half_ ? output_ >> 32 : output_);
    high_half_ = !high_half_;
    return format == Format::fp16 ? word >> 16 : word;
  }

 private:
  static constexpr __uint128_t join(std::uint64_t high, std::uint64_t low) {
    return __uint128_t{high} << 64 | low;
  }

  __uint128_t state_ = join(0x9c5b484bfedb756c, 0x2a6e7d6f320fbc7e);
  std::uint64_t output_ = 0;
  bool high_half_ = false;
};

// Seeds std::mt19937 as Python's random.seed(1) does: init_by_array with the key {1}.
struct PythonSeed {
  using result_type = std::uint32_t;

  template <class Iterator>
  void generate(Iterator state, Iterator end) const {
    const auto size = static_cast<std::uint32_t>(end - state);
    const auto stirred = [&](std::uint32_t i) { return state[i - 1] ^ state[i - 1] >> 30; };
    state[0] = 19650218;
    for (std::uint32_t i = 1; i < size; ++i) state[i] = 1812433253 * stirred(i) + i;
    for (std::uint32_t step = 0, i = 1; step < 2 * size - 1; ++step) {
      state[i] = step < size ? (state[i] ^ stirred(i) * 1664525) + 1
                             : (state[i] ^ stirred(i) * 1566083941) - i;
      if (++i == size) {
        state[0] = state[size - 1];
        i = 1;
      }
    }
    state[0] = 0x80000000;
  }
};

class ValuesNearOne {
 public:
  ValuesNearOne() : engine_(seed_) {}

  // The exponent lies within `spread` of 0.
  std::uint32_t next(Format format, std::uint32_t spread) {
    const FormatInfo shape = info(format);
    std::uint32_t offset = bits(3);
    while (offset > 2 * spread) offset = bits(3);
    const std::uint32_t fraction = bits(shape.fraction_bits);
    const std::uint32_t sign = bits(1) * shape.sign_bit();
    engine_.discard(1);
    return sign | (shape.bias() + offset - spread) << shape.fraction_bits | fraction;
  }

 private:
  std::uint32_t bits(int count) { return engine_() >> (32 - count); }

  PythonSeed seed_;
  std::mt19937 engine_;
};

template <class T>
std::span<T> tile_of(std::vector<T>& values, std::size_t tile, std::size_t size) {
  return std::span(values).subspan(tile * size, size);
}

}  // namespace

DigestInputs::DigestInputs(const DigestRun& run)
    : a(run.tiles * kOperandsPerTile), b(a.size()), c(run.results(), Scalar{run.c}), d(run.d) {
  RandomBits random;
  for (Half& value : a) value.bits = random.next(Format::fp16);
  for (Half& value : b) value.bits = random.next(Format::fp16);
  for (Scalar& value : c) value.bits = random.next(run.c);

  ValuesNearOne near_one;
  for (std::size_t tile = kFirstNearOne; tile < run.tiles; ++tile) {
    const std::span<Half> tile_a = tile_of(a, tile, kOperandsPerTile);
    const std::span<Half> tile_b = tile_of(b, tile, kOperandsPerTile);
    const std::span<Scalar> tile_c = tile_of(c, tile, kResultsPerTile);
    const bool directed = tile >= kFirstDirected;
    for (Half& value : tile_a) value.bits = directed ? 0 : near_one.next(Format::fp16, 2);
    for (Half& value : tile_b) value.bits = directed ? 0 : near_one.next(Format::fp16, 2);
    for (Scalar& value : tile_c) value.bits = directed ? 0 : near_one.next(run.c, 3);
    if (!directed) continue;

    const Directed& first = kDirected.at(kDirected.size() - (run.tiles - tile));
    for (std::size_t k = 0; k < DigestRun::kDepth; ++k) {
      tile_a[k].bits = first.a.at(k);
      tile_b[k].bits = first.b.at(k);
    }
    tile_c[0].bits = run.c == Format::fp32 ? first.c_fp32 : first.c_fp16;
  }
}

DotJob DigestInputs::job(std::size_t index) const {
  const std::size_t row = index / DigestRun::kSide;
  const std::size_t column = index / kResultsPerTile * DigestRun::kSide + index % DigestRun::kSide;
  return {std::span(a).subspan(row * DigestRun::kDepth, DigestRun::kDepth),
          std::span(b).subspan(column * DigestRun::kDepth, DigestRun::kDepth), c[index], d};
}

std::string sha256(std::span<const Scalar> values) {
  std::vector<unsigned char> bytes;
  bytes.reserve(values.size() * sizeof(std::uint32_t));
  for (const Scalar value : values) {
    for (std::size_t i = 0; i < size_of(value.format); ++i) bytes.push_back(value.bits >> 8 * i);
  }
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw Error("OpenSSL cannot compute SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace tessera
