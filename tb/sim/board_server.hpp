// The simulated board behind a pseudo-terminal, which any program can open as its serial port.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "device/options.hpp"

namespace tessera {

class BoardPins;
class PseudoTerminal;

class BoardServer {
 public:
  /// Uses the options' seed and trace. Throws an Error if there is no pseudo-terminal to be had.
  explicit BoardServer(const SimOptions& options = {});
  ~BoardServer();

  /// The path to give to --port.
  const std::string& port() const;

  /// Serves one client after another until `stop()`, which is asked at least 20 times a second.
  /// The clock stands still while the board has nothing to do.
  void serve(const std::function<bool()>& stop);

 private:
  std::unique_ptr<PseudoTerminal> terminal_;
  std::unique_ptr<BoardPins> pins_;
};

}  // namespace tessera
