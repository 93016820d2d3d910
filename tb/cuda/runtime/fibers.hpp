// Numbered fibers that hand control straight to one another.
#pragma once

#include <memory>

namespace tessera::cuda {

/// A fiber is made when it is first switched to. Never destroy this once one has run: that would
/// unwind through the user's kernel.
class Fibers {
 public:
  static constexpr unsigned kCount = 1024;
  static constexpr unsigned kHost = kCount;  ///< whoever switched to the first fiber

  /// `work` runs over and over on each fiber, and must switch away before it returns.
  explicit Fibers(void (*work)());
  ~Fibers();

  unsigned current() const { return current_; }
  /// Returns when some fiber switches back to the caller.
  void switch_to(unsigned next);

 private:
  struct Contexts;

  void create(unsigned index);

  std::unique_ptr<Contexts> contexts_;
  void (*work_)();
  unsigned current_ = kHost;
  unsigned previous_ = kHost;
};

}  // namespace tessera::cuda
