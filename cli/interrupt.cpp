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

bool is_interrupted() {
  [[maybe_unused]] static const auto kFormerHandler = std::signal(SIGINT, on_interrupt);
  return interrupted;
}

}  // namespace talweg::cli
