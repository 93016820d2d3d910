#include "cuda/runtime/fibers.hpp"

#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

namespace tessera::cuda {

namespace context = boost::context;

struct Fibers::Contexts : std::array<context::fiber, kCount + 1> {};

Fibers::Fibers(void (*work)()) : contexts_(std::make_unique<Contexts>()), work_(work) {}
Fibers::~Fibers() = default;

void Fibers::switch_to(unsigned next) {
  if (!(*contexts_)[next]) create(next);
  previous_ = std::exchange(current_, next);
  context::fiber suspended = std::move((*contexts_)[next]).resume();
  (*contexts_)[previous_] = std::move(suspended);
}

void Fibers::create(unsigned index) {
  constexpr std::size_t kStackBytes = (512 + 64) << 10;  // CUDA's limit, and room for printf
  context::protected_fixedsize_stack allocator(kStackBytes);
  const context::stack_context stack = allocator.allocate();
  // Stacks that all began at the top of a page would fight over the same few cache sets.
  const std::size_t skew = std::size_t{index} % 16 * 256;
  const context::preallocated place(static_cast<char*>(stack.sp) - skew, stack.size - skew, stack);
  (*contexts_)[index] = context::fiber(std::allocator_arg, place, allocator,
                                       [this](context::fiber&& suspended) -> context::fiber {
                                         (*contexts_)[previous_] = std::move(suspended);
                                         while (true) work_();
                                       });
}

}  // namespace tessera::cuda
