// The Accumulator, which Highway compiles once for each path by including this file again. Only
// Highway's headers are used: paths() takes the place of its library.

#ifndef __clang__  // when GCC reorders the inner loop, it runs out of registers
#pragma GCC optimize("no-tree-reassoc", "no-tree-ter")
#endif

#include "model/fast/accumulator.hpp"

#include <new>

#include "model/fast/environment.hpp"

#define HWY_IS_DEBUG_BUILD 0  // its assertions call into its library
#define HWY_BROKEN_EMU128 0   // GCC's fault concerns MulHigh, which is not used here
#ifdef __x86_64__
#define HWY_WANT_SSSE3 1
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSSE3 | HWY_EMU128))
#else  // the baseline alone, with vectors of a known size
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/fast/accumulator.cpp"
#include <hwy/foreach_target.h>

#include "model/fast/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::fast::HWY_NAMESPACE {
namespace {

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

// Uninitialised memory that starts on a cache line.
template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t count)
      : data_(static_cast<T*>(::operator new(count * sizeof(T), kAlignment))) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { ::operator delete(data_, kAlignment); }

  T* get() const { return data_; }

 private:
  static constexpr std::align_val_t kAlignment{64};
  T* data_;
};

// 2^(F - E) overflows for the smallest FP32 values of c. Any product that is not zero truncates
// such a c to nothing, and until then it passes through. A stand-in that does the same takes its
// place, and is changed back if it comes out at the end. No other sum is that small.
constexpr int kTiny = -60;
constexpr int kStandIn = -70;

class VectorAccumulator final : public Accumulator {
 public:
  explicit VectorAccumulator(const Plan& plan)
      : plan_(plan),
        chain_(chain_format(plan.c, plan.d)),
        max_sums_(plan.rows * round_up(plan.cols, kWidth)),
        max_depth_(round_up(plan.depth, kMaxProducts)),
        sums_(max_sums_),
        given_(max_sums_),
        halves_(std::max(max_sums_, std::max(plan.rows, kWidth) * max_depth_)),
        a_values_(plan.rows * max_depth_),
        a_exponents_(plan.rows * max_depth_),
        b_values_(max_depth_ * kWidth),
        b_exponents_(max_depth_ * kWidth / 2) {}

  void load(std::size_t rows, std::size_t cols, const std::optional<ConstView>& c) override {
    const TowardZero environment;
    rows_ = rows;
    stride_ = round_up(cols, kWidth);
    special_ = false;
    unwidened_ = c && c->format != chain_ && plan_.arch == Arch::volta;
    has_given_ = c && c->format == Format::fp32;
    if (c) {
      load_sums(*c);
    } else {
      std::memset(sums_.get(), 0, rows_ * stride_ * sizeof(float));
    }
  }

  void add(const ConstView& a, const ConstView& b) override {
    const TowardZero environment;
    const std::size_t products = info(plan_.arch).products;
    const std::size_t depth = round_up(a.cols, products);
    const std::size_t a_stride = round_up(a.cols, kMaxProducts);
    const Packed left{a_values_.get(), a_exponents_.get()};
    const Packed right{b_values_.get(), b_exponents_.get()};
    gather(a, halves_.get(), rows_, a_stride);
    special_ |= pack_a(halves_.get(), rows_ * a_stride, left);
    for (std::size_t col = 0; col < b.cols; col += kWidth) {
      gather(b.block(0, col, b.rows, std::min(kWidth, b.cols - col)), halves_.get(), depth, kWidth);
      special_ |= pack_b(halves_.get(), depth * kWidth, right);
      Panel panel{left, right, sums_.get() + col, rows_, depth, a_stride, stride_};
      if (unwidened_) {
        panel.depth = products;
        add_panel<Arch::volta, Format::fp16, Format::fp32, true>(panel);
        panel.a = {left.values + products, left.exponents + products};
        panel.b = {right.values + products * kWidth, right.exponents + products * kWidth / 2};
        panel.depth = depth - products;
      }
      kernel(plan_.arch, chain_, special_)(panel);
    }
    unwidened_ = false;
  }

  void store(const View& d) override {
    const TowardZero environment;
    for (std::size_t i = 0; i < rows_ * stride_; i += kLanes) {
      Floats sum = hn::Load(kF32, sums_.get() + i);
      const Ints size = magnitude(sum);
      Ints bits = hn::IfThenZeroElse(size == ints(0), as_ints(sum));
      bits = hn::IfThenElse(size > ints(kInfinity), ints(kMagnitude), bits);
      if (has_given_) {
        const Ints given = as_ints(hn::Load(kF32, given_.get() + i));
        bits = hn::IfThenElse(size == ints(power_bits(kStandIn)), given, bits);
      }
      sum = as_floats(bits);
      if (d.format == Format::fp16) {
        hn::Store(narrow(sum), kHalves, halves_.get() + i);
      } else {
        hn::Store(sum, kF32, sums_.get() + i);
      }
    }
    const void* const dense =
        d.format == Format::fp16 ? static_cast<void*>(halves_.get()) : sums_.get();
    copy({static_cast<const std::byte*>(dense), d.format, d.rows, d.cols,
          static_cast<std::ptrdiff_t>(stride_), 1},
         d);
  }

 private:
  void load_sums(const ConstView& c) {
    gather(c, has_given_ ? static_cast<void*>(given_.get()) : halves_.get(), rows_, stride_);
    Ints largest = ints(0);
    for (std::size_t i = 0; i < rows_ * stride_; i += kLanes) {
      const Floats value = has_given_ ? hn::Load(kF32, given_.get() + i)
                                      : widen(hn::Load(kHalves, halves_.get() + i));
      const Ints size = magnitude(value);
      const auto tiny = hn::And(size > ints(0), size < ints(power_bits(kTiny)));
      hn::Store(hn::IfThenElse(hn::RebindMask(kF32, tiny), power(kStandIn), value), kF32,
                sums_.get() + i);
      largest = hn::Max(largest, size);
    }
    special_ = !hn::AllFalse(kF32, is_special(as_floats(largest)));
  }

  Plan plan_;
  Format chain_;
  std::size_t max_sums_;
  std::size_t max_depth_;

  std::size_t rows_ = 0;
  std::size_t stride_ = 0;  // of sums_ and given_
  bool special_ = false;    // an infinity or NaN has entered this block
  bool unwidened_ = false;  // the next block reads an FP16 c into an FP32 chain, as Volta does
  bool has_given_ = false;

  Buffer<float> sums_;
  Buffer<float> given_;           // an FP32 C, as it was
  Buffer<std::uint16_t> halves_;  // FP16 values on their way in or out
  Buffer<float> a_values_;
  Buffer<std::int32_t> a_exponents_;
  Buffer<float> b_values_;
  Buffer<std::int32_t> b_exponents_;
};

std::unique_ptr<Accumulator> make_accumulator(const Plan& plan) {
  return std::unique_ptr<Accumulator>(new VectorAccumulator(plan));
}

}  // namespace
}  // namespace tessera::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::fast {
namespace {

std::vector<Path> find_paths() {
  std::vector<Path> found;
#ifdef __x86_64__
  __builtin_cpu_init();
  // Every processor with these has F16C too, which not every compiler can ask about.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
#if HWY_TARGETS & HWY_AVX3
  if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    found.push_back({Isa::avx512, N_AVX3::kWidth, N_AVX3::make_accumulator});
  }
#endif
#if HWY_TARGETS & HWY_AVX2
  if (avx2) found.push_back({Isa::avx2, N_AVX2::kWidth, N_AVX2::make_accumulator});
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) {
    found.push_back({Isa::portable, N_SSSE3::kWidth, N_SSSE3::make_accumulator});
  }
#endif
#else
  found.push_back({Isa::portable, HWY_NAMESPACE::kWidth, HWY_NAMESPACE::make_accumulator});
#endif
  return found;
}

}  // namespace

const std::vector<Path>& paths() {
  static const std::vector<Path> kPaths = find_paths();
  return kPaths;
}

}  // namespace tessera::fast
#endif
