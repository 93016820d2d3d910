#include "verify/mma_path.hpp"

#include <fmt/format.h>

#include <map>

#include "io/number.hpp"
#include "model/dot.hpp"
#include "model/matrix.hpp"

namespace tessera {
namespace {

constexpr std::uint32_t kSide = 16;
constexpr std::uint32_t kOperandBytes = kSide * kSide * sizeof(Half);

// What the jobs of one tile have in common.
struct Kind {
  Format c;
  Format d;
  std::uint32_t steps;  // mma instructions in the chain
  auto operator<=>(const Kind&) const = default;
};

struct Place {
  std::size_t job;
  std::uint32_t row;
  std::uint32_t col;
};

// In memory: C, D, then A and B for each step. B is stored by column.
struct Tile {
  Kind kind;
  std::uint32_t base = 0;
  std::vector<Place> places;

  static std::uint32_t stride(Format format) { return kSide * size_of(format); }
  std::uint32_t c() const { return base; }
  std::uint32_t d() const { return c() + kSide * stride(kind.c); }
  std::uint32_t a(std::uint32_t step) const {
    return d() + kSide * stride(kind.d) + 2 * step * kOperandBytes;
  }
  std::uint32_t b(std::uint32_t step) const { return a(step) + kOperandBytes; }
  std::uint32_t end() const { return a(kind.steps); }
};

View square(std::span<std::byte> memory, std::uint32_t address, Format format) {
  return {&memory[address], format, kSide, kSide, kSide, 1};
}

std::vector<Tile> pack(std::span<const DotJob> jobs) {
  std::vector<Tile> tiles;
  std::map<Kind, std::size_t> open;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const auto steps = static_cast<std::uint32_t>((jobs[i].a.size() + kSide - 1) / kSide);
    const Kind kind{jobs[i].c.format, jobs[i].d, steps};
    if (!open.contains(kind) || tiles[open[kind]].places.size() == kSide) {
      open[kind] = tiles.size();
      tiles.push_back({kind, tiles.empty() ? 0 : tiles.back().end(), {}});
    }
    std::vector<Place>& places = tiles[open[kind]].places;
    const auto row = static_cast<std::uint32_t>(places.size());
    places.push_back({i, row, static_cast<std::uint32_t>((row + open[kind]) % kSide)});
  }
  if (jobs.size() == 1) {
    for (std::uint32_t i = 1; i < kSide * kSide; ++i) {
      tiles.front().places.push_back({0, i / kSide, i % kSide});
    }
  }
  return tiles;
}

void write_operands(const Tile& tile, std::span<const DotJob> jobs, std::span<std::byte> memory) {
  for (const auto& [index, row, col] : tile.places) {
    const DotJob& job = jobs[index];
    square(memory, tile.c(), tile.kind.c).set(row, col, job.c.bits);
    for (std::uint32_t k = 0; k < job.a.size(); ++k) {
      square(memory, tile.a(k / kSide), Format::fp16).set(row, k % kSide, job.a[k].bits);
      square(memory, tile.b(k / kSide), Format::fp16).set(col, k % kSide, job.b[k].bits);
    }
  }
}

void add_instructions(const Tile& tile, unsigned warp, Listing& program) {
  const Fragment a{.role = Role::a, .base = 0};
  const Fragment b{.role = Role::b, .base = 4};
  const Fragment c{.format = tile.kind.c, .base = 8};
  const Fragment d{.format = tile.kind.d, .base = 16};
  const Fragment chain = chain_format(c.format, d.format) == d.format ? d : c;
  const std::uint32_t stride = Tile::stride(Format::fp16);

  program.add(warp, Instruction::load(c, tile.c(), Tile::stride(c.format), Layout::row_major));
  for (std::uint32_t step = 0; step < tile.kind.steps; ++step) {
    program.add(warp, Instruction::load(a, tile.a(step), stride, Layout::row_major));
    program.add(warp, Instruction::load(b, tile.b(step), stride, Layout::col_major));
    const bool last = step + 1 == tile.kind.steps;
    program.add(warp, Instruction::mma(last ? d : chain, a, b, step == 0 ? c : chain));
  }
  program.add(warp, Instruction::store(d, tile.d(), Tile::stride(d.format), Layout::row_major));
}

}  // namespace

std::vector<Scalar> MmaPath::run(std::span<const DotJob> jobs) {
  if (jobs.empty()) return {};
  const std::vector<Tile> tiles = pack(jobs);
  std::vector<std::byte> memory(tiles.back().end());
  Listing program;
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    write_operands(tiles[i], jobs, memory);
    add_instructions(tiles[i], i % device_.geometry().total_warps(), program);
  }
  device_.run(program, memory);

  std::vector<Scalar> results(jobs.size());
  for (const Tile& tile : tiles) {
    const View d = square(memory, tile.d(), tile.kind.d);
    for (const auto& [job, row, col] : tile.places) {
      results[job] = d.get(row, col);
      if (jobs.size() > 1 || results[job] == d.get(0, 0)) continue;
      throw HardwareError(fmt::format("the same operands gave {} at D[0][0] and {} at D[{}][{}]",
                                      to_hex(d.get(0, 0)), to_hex(results[job]), row, col));
    }
  }
  return results;
}

}  // namespace tessera
