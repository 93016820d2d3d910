#include "device/instruction.hpp"

#include <set>
#include <utility>

#include "support/catch.hpp"

using namespace tessera;

TEST_CASE("a fragment holds each element of its matrix once") {
  const Shape shape = GENERATE(Shape::m16n16k16, Shape::m32n8k16, Shape::m8n32k16);
  const Fragment fragment{shape, GENERATE(Role::a, Role::b, Role::accumulator)};
  std::set<std::pair<unsigned, unsigned>> seen;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    for (unsigned index = 0; index < fragment.elements(); ++index) {
      const auto [row, col] = fragment.position(lane, index);
      if (row < fragment.rows() && col < fragment.cols()) seen.emplace(row, col);
    }
  }
  CHECK(seen.size() == fragment.rows() * fragment.cols());
}

TEST_CASE("bad instructions get their fault") {
  const Fragment acc{Shape::m16n16k16, Role::accumulator, Format::fp32, 56};
  CHECK(Instruction::load(acc, 32, 64, Layout::row_major).check(64) == Fault::none);
  CHECK(Instruction::load(acc, 32, 64, Layout::row_major).check(63) == Fault::register_range);
  CHECK(Instruction::load(acc, 8, 64, Layout::row_major).check(64) == Fault::misaligned);
  CHECK(Instruction::store(acc, 0, 66, Layout::col_major).check(64) == Fault::misaligned);
  CHECK(Instruction::fill({Shape::m16n16k16, Role::a, Format::fp32}, 0).check(64) ==
        Fault::illegal);
  CHECK(Instruction::read_reg(64).check(64) == Fault::register_range);
}
