// Programs on the RTL against the in-order interpreter: registers, memory and faults.

#include <algorithm>

#include "device/interpreter.hpp"
#include "model/stimulus.hpp"
#include "support/catch.hpp"
#include "verify/random_programs.hpp"
#include "verify/soak.hpp"
#include "warp/fixtures.hpp"

using namespace tessera;

namespace {

using Simulate = std::unique_ptr<Device> (*)(const SimOptions&);

void check_random_programs(Simulate simulate, unsigned count) {
  const std::array<MemoryOptions, 4> memories{
      {{27, 128, 0}, {1, 128, 0}, {5, 128, 50}, {150, 40, 10}}};
  for (unsigned seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    const auto device = simulate(with_memory(memories[seed % memories.size()], seed));
    const RandomProgram program = make_random_program(device->geometry(), seed);
    if (seed % 3 == 0) REQUIRE(abandon_program(*device, program, 10 + seed % 30));
    REQUIRE(check_program(*device, Arch::volta, program).value_or("a match") == "a match");
  }
}

// Loads 32 registers, runs `second` that many cycles behind `first`, and reads them all back.
RandomProgram pair_program(const Instruction& first, const Instruction& second, unsigned delay) {
  RandomProgram program;
  Stimulus random(delay);
  Matrix values(Format::fp16, 128, 32);
  for (std::size_t i = 0; i < 4096; ++i) {
    values.view().set(i / 32, i % 32, random.near(Format::fp16, 0, 2).bits);
  }
  program.memory.assign(values.view().data, values.view().data + 8192);
  for (unsigned i = 0; i < 8; ++i) program.listing.add(0, load(a_at(4 * i), 1024 * i));
  program.listing.add(0, Instruction::read_reg(31));
  program.listing.add(0, first);
  program.listing.add(0, Arrival{second, kAllLanes, delay});
  for (unsigned i = 0; i < 32; ++i) program.listing.add(0, Instruction::read_reg(i));
  return program;
}

// Changes one bit of what the interpreter does.
class Faulty : public Interpreter {
 public:
  Counters run(Program& program, std::span<std::byte> memory) override {
    Interpreter::run(program, memory);
    memory[9000] ^= std::byte{1};
    return {};
  }
};

}  // namespace

TEST_CASE("random programs match the interpreter with two cores") {
  check_random_programs(simulate_subcore, 120);
}

TEST_CASE("random programs match the interpreter with one core") {
  check_random_programs(simulate_small_subcore, 120);
}

TEST_CASE("random programs match the interpreter a row of memory at a time") {
  check_random_programs(simulate_serial_subcore, 60);
}

TEST_CASE("random programs match the interpreter on the SM") {
  check_random_programs(simulate_sm, 12);
}

TEST_CASE("every hazard is ordered, however far apart its two instructions arrive") {
  const Instruction mma = Instruction::mma(sum_at(16), a_at(0), b_at(4), sum_at(8));
  const Fragment half = sum_at(16, Format::fp16);
  const std::vector<std::pair<Instruction, Instruction>> hazards{
      {mma, Instruction::read_reg(23)},
      {mma, Instruction::write_reg(23)},
      {mma, Instruction::write_reg(7)},
      {mma, store(sum_at(16))},
      {mma, load(b_at(4))},
      {mma, load(sum_at(20))},
      {mma, Instruction::mma(sum_at(24), a_at(0), b_at(4), sum_at(16))},
      {mma, Instruction::mma(sum_at(24), a_at(0), b_at(4), sum_at(17))},
      {mma, Instruction::mma(sum_at(24), a_at(0), b_at(23), sum_at(8))},
      {mma, Instruction::mma(half, a_at(0), b_at(4), half)},
      {Instruction::mma(half, a_at(0), b_at(4), sum_at(8)),
       Instruction::mma(half, a_at(0), b_at(4), half)},
      {Instruction::mma(sum_at(0), a_at(0), b_at(4), sum_at(3)), store(sum_at(0))},
      {load(sum_at(8)), mma},
      {load(sum_at(20)), mma},
      {load(sum_at(8)), Instruction::fill(a_at(12), 0)},
      {store(sum_at(16)), mma},
      {store(sum_at(16)), Instruction::write_reg(23)},
      {store(sum_at(16)), load(sum_at(24))}};
  const auto device =
      GENERATE(as<Simulate>(), simulate_subcore, simulate_small_subcore)(with_memory({1}));
  const unsigned longest = 96 / device->geometry().cores;
  for (const auto& hazard : hazards) {
    for (unsigned delay = 0; delay < longest; delay += delay > 28 && delay % 32 < 3 ? 1 : 3) {
      CAPTURE(to_string(hazard.first), to_string(hazard.second), delay);
      const RandomProgram program = pair_program(hazard.first, hazard.second, delay);
      REQUIRE(check_program(*device, Arch::volta, program).value_or("a match") == "a match");
    }
  }
}

TEST_CASE("the comparison sees a wrong bit in memory, and another generation's arithmetic") {
  Faulty faulty;
  CHECK_THAT(check_random_program(faulty, Arch::volta, 1).value_or(""),
             ContainsSubstring("memory at 0x2328"));
  Interpreter hopper(Arch::hopper);
  CHECK_THAT(check_random_program(hopper, Arch::volta, 1).value_or(""), ContainsSubstring("lane"));
}

TEST_CASE("a shard of the soak runs its own seeds, and no others", "[long]") {
  const SoakReport report = run_soak({.shard = 2, .shards = 3, .scale = 0.003});
  CHECK(report.failure.value_or("a match") == "a match");
  CHECK(report.dots == 1'000'000);
  CHECK(report.instructions >= 10'000);
  CHECK(report.resets > 0);
  CHECK_THROWS_AS(run_soak({.shard = 4, .shards = 3}), Error);
}
