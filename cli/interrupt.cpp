#include "interrupt.hpp"

#include <atomic>
#include <csignal>

namespace talweg::cli {
namespace {

std::atomic<bool> interrupted = false;

void on_interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

std::function<bool(const Progress&)> stop_on_interrupt() {
  return [listening = false](const Progress& /*progress*/) mutable {
    if (!listening) std::signal(SIGINT, on_interrupt);
    listening = true;
    return !interrupted;
  };
}

}  // namespace talweg::cli
