// Holds every instruction-set path of this processor against the reference.
#include "model/fast/gemm.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <string>
#include <thread>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "model/dot.hpp"
#include "model/gemm.hpp"
#include "model/stimulus.hpp"
#include "support/catch.hpp"

namespace tessera {
namespace {

constexpr std::array kArchs{Arch::volta, Arch::ampere, Arch::hopper};
constexpr std::array kFormats{Format::fp16, Format::fp32};

struct Problem {
  Problem(std::size_t m, std::size_t n, std::size_t k, Format format)
      : a(Format::fp16, m, k), b(Format::fp16, k, n), c(format, m, n) {}

  Problem& fill(Stimulus& random) {
    for (Matrix* matrix : {&a, &b, &c}) random.fill(matrix->view());
    return *this;
  }

  Gemm into(Matrix& d) const { return {a.view(), b.view(), c.view(), d.view()}; }

  Matrix reference(Arch arch) const {
    Matrix d = c;
    reference_gemm(arch, into(d));
    return d;
  }

  Matrix a, b, c;
};

// Empty if the bits agree.
std::string difference(const ConstView& got, const ConstView& expected) {
  for (std::size_t i = 0; i < got.rows; ++i) {
    for (std::size_t j = 0; j < got.cols; ++j) {
      if (got.get(i, j) == expected.get(i, j)) continue;
      return "D[" + std::to_string(i) + "][" + std::to_string(j) + "] has bits " +
             std::to_string(got.get(i, j).bits) + ", not " +
             std::to_string(expected.get(i, j).bits);
    }
  }
  return {};
}

void check_paths(Arch arch, const Problem& problem, const Matrix& expected, unsigned threads = 1) {
  for (const Isa isa : supported_isas()) {
    CAPTURE(name(isa), name(arch), name(problem.c.format()), name(expected.format()));
    Matrix d(expected.format(), expected.rows(), expected.cols());
    fast_gemm(arch, problem.into(d), {threads, isa});
    if (d != expected) FAIL(difference(d.view(), expected.view()));
  }
  SUCCEED();
}

void set_all(Matrix& matrix, std::uint32_t bits) {
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) matrix.view().set(i, j, bits);
  }
}

// A matrix of random layout inside a larger one: transposed, spaced out or reversed.
struct Strided {
  Strided(Stimulus& random, Format format, std::size_t rows, std::size_t cols)
      : store(format, 2 * std::max(rows, cols) + 1, 2 * std::max(rows, cols) + 1) {
    random.fill(store.view());
    view = (random.one_in(2) ? store.view() : store.view().transposed()).block(1, 1, rows, cols);
    for (int side = 0; side < 2; ++side) {
      view = view.transposed();
      if (random.one_in(4)) view.row_stride *= 2;
      if (random.one_in(4)) {
        view.data = view.address(view.rows - 1, 0);
        view.row_stride = -view.row_stride;
      }
    }
  }

  Matrix store;
  View view;
};

TEST_CASE("corner-biased dot products match in all four type pairs") {
  constexpr std::size_t kCases = 8;  // on the diagonal; the other elements mix their operands
  Stimulus random(1);
  for (int round = 0; round < 12000; ++round) {
    const Arch arch = kArchs[round % 3];
    const Format c = kFormats[round / 3 % 2];
    const Format d = kFormats[round / 6 % 2];
    const std::size_t k = info(arch).products * (random.one_in(4) ? 2 : 1) - random.below(2);
    std::vector<std::vector<Half>> a(kCases, std::vector<Half>(k));
    std::vector<std::vector<Half>> b = a;
    Problem problem(kCases, kCases, k, c);
    for (std::size_t i = 0; i < kCases; ++i) {
      const Scalar value = random.dot_operands(a[i], b[i], c);
      for (std::size_t j = 0; j < kCases; ++j) problem.c.view().set(i, j, value.bits);
      for (std::size_t j = 0; j < k; ++j) {
        problem.a.view().set(i, j, a[i][j].bits);
        problem.b.view().set(j, i, b[i][j].bits);
      }
    }
    Matrix expected(d, kCases, kCases);
    for (std::size_t i = 0; i < kCases; ++i) {
      for (std::size_t j = 0; j < kCases; ++j) {
        expected.view().set(i, j, dot(arch, a[i], b[j], problem.c.view().get(i, j), d).bits);
      }
    }
    CAPTURE(round);
    check_paths(arch, problem, expected);
  }
}

TEST_CASE("ragged shapes match") {
  Stimulus random(2);
  for (int round = 0; round < 600; ++round) {
    std::array<std::size_t, 3> size{random.below(12), random.below(70), random.below(600)};
    std::swap(size[2], size[random.below(3)]);
    std::swap(size[1], size[random.below(2)]);
    const Problem problem = Problem(size[0], size[1], size[2], kFormats[round % 2]).fill(random);
    CAPTURE(round, size[0], size[1], size[2]);
    check_paths(kArchs[round % 3], problem, problem.reference(kArchs[round % 3]));
  }
}

TEST_CASE("any strides will do, C may be absent or D itself, and only D is written") {
  Stimulus random(3);
  for (int round = 0; round < 240; ++round) {
    const std::size_t m = 1 + random.below(40), n = 1 + random.below(40), k = 1 + random.below(40);
    const Strided a(random, Format::fp16, m, k);
    Strided b(random, Format::fp16, k, n);
    if (random.one_in(8)) b.view.col_stride = 0;
    Strided d(random, kFormats[round % 2], m, n);
    Gemm gemm{a.view, b.view, d.view, d.view};
    if (random.one_in(3)) gemm.c.reset();
    const Matrix before = d.store;
    reference_gemm(kArchs[round % 3], gemm);
    const Matrix expected = d.store;
    for (const Isa isa : supported_isas()) {
      CAPTURE(round, name(isa));
      d.store = before;
      fast_gemm(kArchs[round % 3], gemm, {1, isa});
      REQUIRE(difference(d.store.view(), expected.view()).empty());
    }
  }
}

TEST_CASE("the largest sums do not overflow") {
  for (const Arch arch : kArchs) {
    for (const Format format : kFormats) {
      for (const std::uint32_t sign : {0U, 1U}) {
        Problem problem(1, 1, info(arch).products, format);
        set_all(problem.a, 0x3fff | sign << 15);
        set_all(problem.b, 0x3fff);
        set_all(problem.c, format == Format::fp16 ? 0x3fff | sign << 15 : 0x3fffffff | sign << 31);
        check_paths(arch, problem, problem.reference(arch));
      }
    }
  }
}

TEST_CASE("the floor decides which term is too small to break an FP16 tie") {
  Problem problem(1, 10, 2, Format::fp16);  // 2^-25 + 2^(j - 48)
  problem.a.view().set(0, 0, to_half(0x1p-12).bits);
  problem.a.view().set(0, 1, 1);
  for (std::size_t j = 0; j < 10; ++j) {
    problem.b.view().set(0, j, to_half(0x1p-13).bits);
    problem.b.view().set(1, j, 1U << j);
  }
  for (const Arch arch : kArchs) check_paths(arch, problem, problem.reference(arch));
}

TEST_CASE("an FP32 c of any exponent passes through zero products, or meets the smallest") {
  Problem problem(2, 512, 300, Format::fp32);
  set_all(problem.b, 1);
  problem.a.view().set(1, 290, 1);
  for (std::uint32_t j = 0; j < 512; ++j) {
    for (std::size_t i = 0; i < 2; ++i)
      problem.c.view().set(i, j, j << 23 | (j % 3 ? 0x7fffff : 0));
  }
  for (const Arch arch : kArchs) check_paths(arch, problem, problem.reference(arch));
}

TEST_CASE("it matters whether an FP16 sum overflows before or after an opposite infinity") {
  Problem problem(2, 1, 600, Format::fp16);
  set_all(problem.b, 0x7000);
  const View a = problem.a.view();
  a.set(0, 0, 0x7000);
  a.set(0, 599, 0xfc00);
  a.set(1, 0, 0xfc00);
  a.set(1, 599, 0x7000);
  Matrix expected(Format::fp16, 2, 1);
  expected.view().set(0, 0, 0x7fff);
  expected.view().set(1, 0, 0xfc00);
  for (const Arch arch : kArchs) check_paths(arch, problem, expected);
}

TEST_CASE("threads give the same bits") {
  Stimulus random(4);
  for (const auto& [m, n, k] : {std::array{270, 300, 90}, {1, 1500, 1300}, {40, 9, 9000}}) {
    const Problem problem = Problem(m, n, k, Format::fp32).fill(random);
    const Matrix expected = problem.reference(Arch::volta);
    for (const unsigned threads : {0, 2, 3, 1000}) {
      check_paths(Arch::volta, problem, expected, threads);
    }
  }
}

TEST_CASE("progress rises on the caller's thread, and throwing stops the work") {
  struct Stop {};
  const unsigned threads = GENERATE(1, 3);
  Problem problem(512, 512, 1024, Format::fp32);
  set_all(problem.c, 0x3f800000);
  Matrix d(Format::fp32, 512, 512);
  std::vector<double> shares;
  const std::thread::id caller = std::this_thread::get_id();
  fast_gemm(Arch::volta, problem.into(d), {threads}, [&](double share) {
    REQUIRE(std::this_thread::get_id() == caller);
    shares.push_back(share);
  });
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(std::all_of(shares.begin(), shares.end(), [](double x) { return x >= 0 && x <= 1; }));
  if (threads > 1) return;  // the others may finish before the caller gets a turn
  CHECK(shares.size() > 10);
  set_all(d, 0);
  CHECK_THROWS_AS(fast_gemm(Arch::volta, problem.into(d), {1}, [](double) { throw Stop{}; }), Stop);
  CHECK(d.view().get(511, 511).bits == 0);
}

TEST_CASE("throwing stops the other threads too") {
  struct Stop {};
  constexpr std::size_t kDepth = std::size_t{1} << 40;  // would take months
  const Matrix zero(Format::fp16, 1, 1);
  const ConstView a{zero.view().data, Format::fp16, 256, kDepth, 0, 0};
  Matrix d(Format::fp32, 256, 256);
  CHECK_THROWS_AS(
      fast_gemm(Arch::volta, {a, a.transposed(), {}, d.view()}, {3}, [](double) { throw Stop{}; }),
      Stop);
}

TEST_CASE("the caller's floating-point environment has no effect and is kept") {
  const int mode = GENERATE(FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO);
  Stimulus random(5);
  for (int round = 0; round < 24; ++round) {
    const Problem problem = Problem(9, 20, 30, kFormats[round % 2]).fill(random);
    const Matrix expected = problem.reference(kArchs[round % 3]);
    for (const Isa isa : supported_isas()) {
      Matrix d = problem.c;
      std::fenv_t saved;
      std::feholdexcept(&saved);
      std::fesetround(mode);
#ifdef __SSE2__
      const unsigned odd = (_mm_getcsr() | 0x8040) & ~_MM_MASK_MASK;  // FTZ, DAZ and every trap
      _mm_setcsr(odd);
#endif
      fast_gemm(kArchs[round % 3], problem.into(d), {1, isa});
      bool kept = std::fegetround() == mode && std::fetestexcept(FE_ALL_EXCEPT) == 0;
#ifdef __SSE2__
      kept &= _mm_getcsr() == odd;
#endif
      std::fesetenv(&saved);
      REQUIRE(kept);
      REQUIRE(difference(d.view(), expected.view()).empty());
    }
  }
}

TEST_CASE("shapes that disagree are refused") {
  const Problem problem(2, 3, 4, Format::fp32);
  Matrix d(Format::fp32, 3, 3);
  CHECK_THROWS_WITH(fast_gemm(Arch::volta, problem.into(d)), ContainsSubstring("D is 3x3"));
}

}  // namespace
}  // namespace tessera
