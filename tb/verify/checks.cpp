#include "verify/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "model/dot.hpp"
#include "model/gemm.hpp"
#include "model/stimulus.hpp"

namespace tessera {
namespace {

// Products in one run of a unit: enough to fill its pipeline, few enough for progress to show.
constexpr std::size_t kBatchProducts = 2048;

void report(const Progress& progress, std::uint64_t done, std::uint64_t total) {
  if (progress) progress(static_cast<double>(done) / static_cast<double>(total));
}

void compare_batch(DotUnit& unit, std::span<const Vector> vectors, Outcome& outcome) {
  std::vector<DotJob> jobs;
  jobs.reserve(vectors.size());
  for (const Vector& vector : vectors) {
    jobs.push_back({vector.a, vector.b, vector.c, vector.d.format});
  }
  const std::vector<Scalar> results = unit.run(jobs);
  for (std::size_t i = 0; i < vectors.size(); ++i) outcome.compare(vectors[i], results.at(i));
}

Outcome judge_digest(const DigestRun& run, const DigestInputs& inputs,
                     std::span<const Scalar> results) {
  Outcome outcome;
  outcome.sha256 = sha256(results);
  if (outcome.sha256 == run.sha256) {
    outcome.passed = results.size();
    return outcome;
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    outcome.compare(digest_vector(inputs, i), results[i]);
  }
  if (outcome.failed == 0) {  // nothing says which results are wrong, so none has passed
    outcome.failed = std::exchange(outcome.passed, 0);
  }
  outcome.mismatches.insert(
      outcome.mismatches.begin(),
      {std::nullopt,
       fmt::format("V100's SHA-256  {}\ngot             {}\n{}", run.sha256, outcome.sha256,
                   outcome.mismatches.empty()
                       ? "The model gives the same results, so it is wrong too."
                       : "The counts and the cases below come from the model.")});
  return outcome;
}

ConstView operand_tile(const std::vector<Half>& values, std::size_t tile) {
  const Half* first = &values[tile * DigestRun::kSide * DigestRun::kDepth];
  return {reinterpret_cast<const std::byte*>(first), Format::fp16, DigestRun::kSide,
          DigestRun::kDepth, DigestRun::kDepth};
}

Format random_format(Stimulus& stimulus) {
  return stimulus.one_in(2) ? Format::fp16 : Format::fp32;
}

Vector random_vector(Arch arch, std::uint64_t seed) {
  Stimulus stimulus(seed);
  const std::size_t block = info(arch).products;
  const std::size_t k = stimulus.one_in(4) ? 1 + stimulus.below(3 * block) : block;
  Vector vector{std::vector<Half>(k), std::vector<Half>(k), {}, {}, seed};
  vector.c = stimulus.dot_operands(vector.a, vector.b, random_format(stimulus));
  vector.d = dot(arch, vector.a, vector.b, vector.c, random_format(stimulus));
  return vector;
}

}  // namespace

Outcome check_vectors(DotUnit& unit, std::span<const Vector> vectors, const Progress& progress) {
  constexpr std::size_t kTileRows = 16;
  Outcome outcome;
  for (std::size_t first = 0, end = 0; first < vectors.size(); first = end) {
    std::size_t products = 0;
    while (end < vectors.size() && (products < kBatchProducts || end % kTileRows != 0)) {
      products += vectors[end++].a.size();
    }
    compare_batch(unit, vectors.subspan(first, end - first), outcome);
    report(progress, end, vectors.size());
  }
  return outcome;
}

Vector digest_vector(const DigestInputs& inputs, std::size_t index) {
  const auto [a, b, c, d] = inputs.job(index);
  return {{a.begin(), a.end()}, {b.begin(), b.end()}, c, dot(Arch::volta, a, b, c, d), index};
}

Outcome check_digest(DotUnit& unit, const DigestRun& run, const Progress& progress) {
  const DigestInputs inputs(run);
  std::vector<Scalar> results;
  results.reserve(run.results());
  std::vector<DotJob> jobs;
  for (std::size_t i = 0; i < run.results(); ++i) {
    jobs.push_back(inputs.job(i));
    if (jobs.size() * DigestRun::kDepth < kBatchProducts && i + 1 < run.results()) continue;
    std::ranges::copy(unit.run(jobs), std::back_inserter(results));
    jobs.clear();
    report(progress, i + 1, run.results());
  }
  return judge_digest(run, inputs, results);
}

Outcome check_digest(const Multiplier& multiply, const DigestRun& run, const Progress& progress) {
  constexpr std::size_t kSide = DigestRun::kSide;
  const DigestInputs inputs(run);
  std::vector<Scalar> results;
  results.reserve(run.results());
  Matrix c(run.c, kSide, kSide);
  Matrix d(run.d, kSide, kSide);
  for (std::size_t tile = 0; tile < run.tiles; ++tile) {
    for (std::size_t i = 0; i < kSide * kSide; ++i) {
      c.view().set(i / kSide, i % kSide, inputs.c[results.size() + i].bits);
    }
    multiply({operand_tile(inputs.a, tile), operand_tile(inputs.b, tile).transposed(), c.view(),
              d.view()});
    for (std::size_t i = 0; i < kSide * kSide; ++i) {
      results.push_back(d.view().get(i / kSide, i % kSide));
    }
    report(progress, tile + 1, run.tiles);
  }
  return judge_digest(run, inputs, results);
}

Outcome check_random_dots(DotUnit& unit, Arch arch, std::uint64_t first_seed, std::uint64_t count,
                          const Progress& progress) {
  Outcome outcome;
  std::vector<Vector> batch;
  for (std::uint64_t i = 0; i < count; ++i) {
    batch.push_back(random_vector(arch, first_seed + i));
    if (batch.size() * info(arch).products < kBatchProducts && i + 1 < count) continue;
    compare_batch(unit, batch, outcome);
    batch.clear();
    report(progress, i + 1, count);
  }
  return outcome;
}

std::optional<std::string> check_random_product(const Multiplier& multiply, Arch arch,
                                                std::uint64_t seed) {
  Stimulus stimulus(seed);
  const std::size_t m = stimulus.between(1, 40);
  const std::size_t n = stimulus.between(1, 70);
  const std::size_t k = stimulus.between(1, 40);
  Matrix a(Format::fp16, m, k);
  Matrix b(Format::fp16, k, n);
  Matrix c(random_format(stimulus), m, n);
  for (Matrix* matrix : {&a, &b, &c}) stimulus.fill(matrix->view());
  Matrix expected = c;
  Matrix got(c.format(), m, n);
  reference_gemm(arch, {a.view(), b.view(), c.view(), expected.view()});
  multiply({a.view(), b.view(), c.view(), got.view()});

  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (got.view().get(i, j) == expected.view().get(i, j)) continue;
      Vector vector{{}, {}, c.view().get(i, j), expected.view().get(i, j)};
      for (std::size_t step = 0; step < k; ++step) {
        vector.a.push_back(a.view().half(i, step));
        vector.b.push_back(b.view().half(step, j));
      }
      return fmt::format("D[{}][{}] of a {}x{}x{} product\n{}", i, j, m, n, k,
                         describe_mismatch(vector, got.view().get(i, j)));
    }
  }
  return std::nullopt;
}

}  // namespace tessera
