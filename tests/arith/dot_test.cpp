#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "arith/recorded.hpp"
#include "model/dot.hpp"
#include "model/stimulus.hpp"
#include "sim/dot_unit.hpp"
#include "support/catch.hpp"

namespace tessera {
namespace {

Format any_format(Stimulus& random) { return random.one_in(2) ? Format::fp16 : Format::fp32; }

void check_jobs(Arch arch, std::span<const DotJob> jobs) {
  const std::vector<Scalar> results = simulate_dot_unit(arch)->run(jobs);
  REQUIRE(results.size() == jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Scalar expected = dot(arch, jobs[i].a, jobs[i].b, jobs[i].c, jobs[i].d);
    if (results[i] != expected) {
      FAIL(fmt::format("{}, job {}: {:x}, but the model gives {:x}", name(arch), i, results[i].bits,
                       expected.bits));
    }
  }
}

// `count` random jobs, each of `shortest` to `longest` products.
void check_random_jobs(Arch arch, std::size_t count, int shortest, int longest) {
  Stimulus random(count);
  std::vector<Half> values(2 * count * longest);
  std::vector<DotJob> jobs;
  for (std::span<Half> rest(values); jobs.size() < count; rest = rest.subspan(2UL * longest)) {
    const std::size_t length = random.between(shortest, longest);
    const std::span<Half> a = rest.first(length);
    const std::span<Half> b = rest.subspan(length, length);
    const Scalar c = random.dot_operands(a, b, any_format(random));
    jobs.push_back({a, b, c, random.one_in(4) ? any_format(random) : c.format});
  }
  check_jobs(arch, jobs);
}

TEST_CASE("a block a cycle equals the model, whatever the types before and after it") {
  const Arch arch = GENERATE(Arch::volta, Arch::ampere, Arch::hopper);
  const int products = static_cast<int>(info(arch).products);
  check_random_jobs(arch, 1'600'000 / products, products, products);
}

TEST_CASE("chains of unequal and ragged lengths equal the model") {
  check_random_jobs(GENERATE(Arch::volta, Arch::ampere, Arch::hopper), 2'000, 1, 70);
}

TEST_CASE("the largest sums fill the adder and do not overflow it") {
  const Arch arch = GENERATE(Arch::volta, Arch::ampere, Arch::hopper);
  const double largest = 2 - 0x1p-10;
  const std::vector<Half> a(info(arch).products, to_half(largest));
  const std::vector<Half> minus_a(a.size(), to_half(-largest));
  std::vector<DotJob> jobs;
  for (const Format format : {Format::fp16, Format::fp32}) {
    for (const double c : {largest, -largest, 0.0}) {
      jobs.push_back({a, a, from_double(c, format), format});
      jobs.push_back({a, minus_a, from_double(c, format), format});
    }
  }
  check_jobs(arch, jobs);
}

TEST_CASE("any one bit that survives alignment breaks an FP16 tie") {
  // 2 * 1.875^2 + c is 8.03125 and half a unit in the last place. The common exponent is 0.
  const int place = GENERATE(range(9, 25));
  const std::vector<Half> a{to_half(1.875), to_half(1.875), to_half(0x1p-12)};
  const std::vector<Half> b{a[0], a[1], to_half(std::ldexp(1.0, 12 - place))};
  const std::vector<DotJob> jobs{{a, b, from_double(1 + 0x1p-8, Format::fp16), Format::fp16}};
  const Scalar d = simulate_dot_unit(Arch::volta)->run(jobs).at(0);
  CHECK(d.bits == to_half(place <= 23 ? 8.03125 + 0x1p-7 : 8.03125).bits);
}

TEST_CASE("the dot units give the results that were recorded on GPUs") {
  CHECK(count_mismatches(*simulate_dot_unit(Arch::volta), "v100.txt") == 0);
  CHECK(count_mismatches(*simulate_dot_unit(Arch::volta), "v100-probes.txt") == 0);
  CHECK(count_mismatches(*simulate_dot_unit(Arch::hopper), "h200.txt") == 0);
}

TEST_CASE("a dot unit of the wrong generation does not") {
  CHECK(count_mismatches(*simulate_dot_unit(Arch::ampere), "h200.txt") > 0);
}

TEST_CASE("every pair of significands multiplies exactly", "[long]") {
  // Exponent fields 0 and 1 have one scale, so these bits count in units of 2^-24.
  constexpr std::size_t kSignificands = 2048;
  std::vector<Half> values(kSignificands);
  for (std::size_t i = 0; i < kSignificands; ++i) values[i].bits = static_cast<std::uint16_t>(i);
  const std::unique_ptr<DotUnit> unit = simulate_dot_unit(Arch::volta);
  std::vector<DotJob> jobs(kSignificands);
  std::size_t wrong = 0;
  for (std::size_t a = 0; a < kSignificands; ++a) {
    for (std::size_t b = 0; b < kSignificands; ++b)
      jobs[b] = {{&values[a], 1}, {&values[b], 1}, {}};
    const std::vector<Scalar> products = unit->run(jobs);
    for (std::size_t b = 0; b < kSignificands; ++b) {
      const float exact = static_cast<float>(a * b) * 0x1p-48F;
      if (products[b].bits != std::bit_cast<std::uint32_t>(exact)) ++wrong;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a job needs as many b as a") {
  const std::vector<Half> values(3);
  const std::vector<DotJob> jobs{{values, std::span(values).first(2), {}}};
  CHECK_THROWS_WITH(simulate_dot_unit(Arch::volta)->run(jobs), ContainsSubstring("as many b as a"));
}

}  // namespace
}  // namespace tessera
