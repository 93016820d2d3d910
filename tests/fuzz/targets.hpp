// Every parser that we wrote, each as a function of arbitrary bytes. libFuzzer calls these
// (`make fuzz`), and so does a quick seeded test.
#pragma once

#include <span>
#include <string_view>

namespace tessera {

struct FuzzTarget {
  std::string_view name;  ///< also its folder in seeds/
  /// Returns whether the parser took the bytes, and throws std::logic_error if a property fails.
  bool (*run)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace tessera
