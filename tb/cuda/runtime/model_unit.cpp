// WMMA calls in software: elements move by table, and the fast kernel multiplies.
#include "cuda/runtime/unit.hpp"
#include "model/fast/gemm.hpp"

namespace tessera::cuda {
namespace {

constexpr unsigned kShapes = 3;
constexpr unsigned kRoles = 3;
constexpr unsigned kMaxElements = 16;

/// A member of MatrixCall that points to a lane's elements.
template <class Pointer>
using Elements = Pointer MatrixCall::*;

class ModelUnit : public Unit {
 public:
  explicit ModelUnit(Arch arch) : arch_(arch) {
    for (unsigned kind = 0; kind < kShapes * kRoles; ++kind) {
      const Fragment fragment{static_cast<Shape>(kind / kRoles), static_cast<Role>(kind % kRoles)};
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        for (unsigned i = 0; i < fragment.elements(); ++i) {
          positions_[kind][lane][i] = fragment.position(lane, i);
        }
      }
    }
  }

  unsigned warps() const override { return 1; }

  Counters execute(std::span<const WarpCall> calls) override {
    for (const WarpCall& call : calls) {
      const Instruction instruction = to_instruction(call.common());
      const Fragment fragment = instruction.fragment();
      if (instruction.op == Opcode::mma) {
        multiply(call, instruction);
        continue;
      }
      View matrix{call.tile.data(), fragment.format, fragment.rows(), fragment.cols(),
                  call.common().ldm};
      if (instruction.layout == Layout::col_major) std::swap(matrix.row_stride, matrix.col_stride);
      if (instruction.op == Opcode::load) {
        copy<true>(call, &MatrixCall::d, fragment, matrix);
      } else {
        copy<false>(call, &MatrixCall::d, fragment, matrix);
      }
    }
    return {};
  }

 private:
  void multiply(const WarpCall& call, const Instruction& instruction) {
    const auto dense = [&](const Fragment& fragment, unsigned buffer) {
      return View{buffers_[buffer].data(), fragment.format, fragment.rows(), fragment.cols(),
                  fragment.cols()};
    };
    const auto [a, b, c] = instruction.sources();
    const Fragment d = instruction.fragment();
    copy<false>(call, &MatrixCall::a, a, dense(a, 0));
    copy<false>(call, &MatrixCall::b, b, dense(b, 1));
    copy<false>(call, &MatrixCall::c, c, dense(c, 2));
    fast_gemm(arch_, {dense(a, 0), dense(b, 1), dense(c, 2), dense(d, 3)}, {.threads = 1});
    copy<true>(call, &MatrixCall::d, d, dense(d, 3));
  }

  template <bool kToLanes, class Pointer>
  void copy(const WarpCall& call, Elements<Pointer> elements, const Fragment& fragment,
            const View& matrix) const {
    if (fragment.format == Format::fp16) {
      copy_sized<kToLanes, 2>(call, elements, fragment, matrix);
    } else {
      copy_sized<kToLanes, 4>(call, elements, fragment, matrix);
    }
  }

  // A lane's element stands at the lane's own offset plus one that is the same for all lanes.
  template <bool kToLanes, std::size_t kSize, class Pointer>
  void copy_sized(const WarpCall& call, Elements<Pointer> elements, const Fragment& fragment,
                  View matrix) const {
    const auto& table = positions_[static_cast<unsigned>(fragment.shape) * kRoles +
                                   static_cast<unsigned>(fragment.role)];
    const auto offset = [&](Fragment::Position at) {
      return (at.row * matrix.row_stride + at.col * matrix.col_stride) * kSize;
    };
    const unsigned count = fragment.elements();
    std::array<std::size_t, kMaxElements> offsets{};
    for (unsigned i = 0; i < count; ++i) offsets[i] = offset(table[0][i]);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      std::byte* const origin = matrix.data + offset(table[lane][0]);
      const Pointer x = call.lanes[lane]->*elements;
#pragma GCC unroll 4
      for (unsigned i = 0; i < count; ++i) {
        if constexpr (kToLanes) {
          std::memcpy(static_cast<std::byte*>(x) + i * kSize, origin + offsets[i], kSize);
        } else {
          std::memcpy(origin + offsets[i], static_cast<const std::byte*>(x) + i * kSize, kSize);
        }
      }
    }
  }

  Arch arch_;
  std::array<std::array<std::array<Fragment::Position, kMaxElements>, kLanes>, kShapes * kRoles>
      positions_{};
  std::array<std::array<std::byte, 1024>, 4> buffers_{};  ///< A, B, C and D
};

}  // namespace

std::unique_ptr<Unit> make_model_unit(Arch arch) { return std::make_unique<ModelUnit>(arch); }

}  // namespace tessera::cuda
