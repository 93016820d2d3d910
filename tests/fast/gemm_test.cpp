// Shapes, strides, threads and the environment, on every path of this processor.
#include "model/fast/gemm.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <thread>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "fast/problem.hpp"

namespace tessera {
namespace {

// A matrix of random layout inside a larger one: transposed, spaced out or reversed.
template <class Kind>
struct Strided {
  Strided(Stimulus& random, Kind format, std::size_t rows, std::size_t cols)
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

  BasicMatrix<Kind> store;
  BasicView<std::byte, Kind> view;
};

TEST_CASE("ragged shapes match") {
  Stimulus random(2);
  for (int round = 0; round < 600; ++round) {
    std::array<std::size_t, 3> size{random.below(12), random.below(70), random.below(600)};
    std::swap(size[2], size[random.below(3)]);
    std::swap(size[1], size[random.below(2)]);
    const auto [arch, inputs, format] = setting(round);
    const Problem problem = Problem(size[0], size[1], size[2], format, inputs).fill(random);
    CAPTURE(round, size[0], size[1], size[2]);
    check_paths(arch, problem, problem.reference(arch));
  }
}

TEST_CASE("any strides will do, C may be absent or D itself, and only D is written") {
  Stimulus random(3);
  for (int round = 0; round < 400; ++round) {
    const std::size_t m = 1 + random.below(40), n = 1 + random.below(40), k = 1 + random.below(40);
    const auto [arch, inputs, format] = setting(round);
    const Strided a(random, inputs.a, m, k);
    Strided b(random, inputs.b, k, n);
    if (random.one_in(8)) b.view.col_stride = 0;
    Strided d(random, format, m, n);
    Gemm gemm{a.view, b.view, d.view, d.view};
    if (random.one_in(3)) gemm.c.reset();
    const Matrix before = d.store;
    reference_gemm(arch, gemm);
    const Matrix expected = d.store;
    for (const Isa isa : supported_isas()) {
      CAPTURE(round, name(isa));
      d.store = before;
      fast_gemm(arch, gemm, {1, isa});
      REQUIRE(difference(d.store.view(), expected.view()).empty());
    }
  }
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
  const ConstInputView a{zero.view().data, Input::fp16, 256, kDepth, 0, 0};
  Matrix d(Format::fp32, 256, 256);
  CHECK_THROWS_AS(
      fast_gemm(Arch::volta, {a, a.transposed(), {}, d.view()}, {3}, [](double) { throw Stop{}; }),
      Stop);
}

TEST_CASE("the caller's floating-point environment has no effect and is kept") {
  const int mode = GENERATE(FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO);
  Stimulus random(5);
  for (int round = 0; round < 64; ++round) {
    const auto [arch, inputs, format] = setting(round);
    const Problem problem = Problem(9, 20, 30, format, inputs).fill(random);
    const Matrix expected = problem.reference(arch);
    for (const Isa isa : supported_isas()) {
      Matrix d = problem.c;
      std::fenv_t saved;
      std::feholdexcept(&saved);
      std::fesetround(mode);
#ifdef __SSE2__
      const unsigned odd = (_mm_getcsr() | 0x8040) & ~_MM_MASK_MASK;  // FTZ, DAZ and every trap
      _mm_setcsr(odd);
#endif
      fast_gemm(arch, problem.into(d), {1, isa});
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

TEST_CASE("formats that the generation lacks are refused, even with nothing to compute") {
  const Problem problem(0, 3, 4, Format::fp16, {Input::bf16});
  Matrix d(Format::fp32, 0, 3);
  CHECK_THROWS_WITH(fast_gemm(Arch::turing, problem.into(d)),
                    ContainsSubstring("turing has no bf16"));
  CHECK_THROWS_WITH(fast_gemm(Arch::ada, problem.into(d)), ContainsSubstring("only in FP32"));
}

#ifdef __x86_64__
TEST_CASE("a processor with AVX-512 gets that path first") {
  const bool able = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
  CHECK((supported_isas().front() == Isa::avx512) == able);
}
#endif

}  // namespace
}  // namespace tessera
