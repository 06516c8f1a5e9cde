// Runs gnuplot, with no shell in between.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <thread>

#include "plot/gnuplot_script.hpp"
#include "support/text.hpp"

namespace talweg {
namespace {

PlotFormat format_of(const std::string& path) {
  if (path == "-") return PlotFormat::text;
  const std::map<std::string, PlotFormat> formats{{".png", PlotFormat::png},
                                                  {".svg", PlotFormat::svg},
                                                  {".pdf", PlotFormat::pdf},
                                                  {".gif", PlotFormat::gif}};
  const auto found = formats.find(case_folded(std::filesystem::path(path).extension().string()));
  if (found != formats.end()) return found->second;
  throw InputError(fmt::format(
      "a plot goes to a file that ends in .png, .svg, .pdf or .gif, or - for the terminal, not {}",
      quoted_text(path)));
}

/// A file without a name, which vanishes when closed.
class NamelessFile {
 public:
  explicit NamelessFile(std::string_view content = "") : file_(std::tmpfile()) {
    if (file_ == nullptr)
      throw InputError(fmt::format("cannot make a temporary file: {}", std::strerror(errno)));
    written_ = std::fwrite(content.data(), 1, content.size(), file_) == content.size() &&
               std::fflush(file_) == 0;
    std::rewind(file_);
  }
  ~NamelessFile() { std::fclose(file_); }
  NamelessFile(const NamelessFile&) = delete;
  NamelessFile& operator=(const NamelessFile&) = delete;

  [[nodiscard]] bool is_written() const { return written_; }
  [[nodiscard]] int descriptor() const { return ::fileno(file_); }

  [[nodiscard]] std::string content() const {
    std::string text(static_cast<std::size_t>(::lseek(descriptor(), 0, SEEK_END)), '\0');
    if (::pread(descriptor(), text.data(), text.size(), 0) != std::ssize(text))
      throw InputError("cannot read gnuplot's output");
    return text;
  }

 private:
  std::FILE* file_;
  bool written_ = false;
};

/// The child's status, or nothing if it was ended on request.
std::optional<int> wait_for(pid_t child, const std::function<bool()>& go_on) {
  constexpr std::chrono::milliseconds kPause(5);  // Little beside the time gnuplot takes to start.
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (!go_on()) {
      ::kill(child, SIGKILL);
      ::waitpid(child, &status, 0);
      return std::nullopt;
    }
    std::this_thread::sleep_for(kPause);
  }
  // A terminal sends Ctrl-C to the child too, which may have ended of it.
  return go_on() ? std::optional(status) : std::nullopt;
}

}  // namespace

void check_plot_path(const std::string& path) { format_of(path); }

std::string render(const Figure& figure, const std::string& path,
                   const std::function<bool()>& go_on) {
  if (!go_on()) return "";
  const NamelessFile script(gnuplot_script(figure, format_of(path)));
  if (!script.is_written())
    throw InputError("cannot write the plot's script: the temporary folder is full");
  const NamelessFile picture;
  const NamelessFile complaints;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, script.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, picture.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, complaints.descriptor(), STDERR_FILENO);
  std::string program = "gnuplot";
  std::string skip_settings = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), skip_settings.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == EAGAIN || error == ENOMEM)
    throw InputError(fmt::format("cannot start gnuplot: {}", std::strerror(error)));
  if (error != 0) {
    throw InputError(
        fmt::format("plots need gnuplot, which cannot be run ({}); install it, as with 'sudo apt "
                    "install gnuplot-nox'",
                    std::strerror(error)));
  }

  const std::optional<int> status = wait_for(child, go_on);
  if (!status) return "";
  if (*status != 0)
    throw InputError("gnuplot failed: " + printable(complaints.content().substr(0, 500)));
  return picture.content();
}

}  // namespace talweg
