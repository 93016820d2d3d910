#include <fmt/format.h>

#include <array>
#include <vector>

#include "model/dot.hpp"
#include "model/stimulus.hpp"
#include "sim/dot_unit.hpp"
#include "support/catch.hpp"

namespace tessera {
namespace {

Format any_format(Stimulus& random) { return random.one_in(2) ? Format::fp16 : Format::fp32; }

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

  const std::vector<Scalar> results = simulate_dot_unit(arch)->run(jobs);
  REQUIRE(results.size() == count);
  for (std::size_t i = 0; i < count; ++i) {
    const Scalar expected = dot(arch, jobs[i].a, jobs[i].b, jobs[i].c, jobs[i].d);
    if (results[i] != expected) {
      FAIL(fmt::format("{}, job {}: {:x}, but the model gives {:x}", name(arch), i, results[i].bits,
                       expected.bits));
    }
  }
}

TEST_CASE("a block a cycle equals the model, whatever the types before and after it") {
  const Arch arch = GENERATE(Arch::volta, Arch::ampere, Arch::hopper);
  const int products = static_cast<int>(info(arch).products);
  check_random_jobs(arch, 1'600'000 / products, products, products);
}

TEST_CASE("chains of unequal and ragged lengths equal the model") {
  check_random_jobs(GENERATE(Arch::volta, Arch::ampere, Arch::hopper), 2'000, 1, 70);
}

}  // namespace
}  // namespace tessera
