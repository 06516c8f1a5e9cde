#include "support/helpers.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/random.hpp"

namespace talweg::test {

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

std::vector<double> evenly(double first, double last, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

Data Data::from(const std::vector<double>& x, const std::function<double(double)>& model,
                double noise, std::uint64_t seed) {
  Random random(seed);
  Data data{{"x", x}};
  for (const double value : x) data["y"].push_back(model(value) + noise * random.normal());
  return data;
}

Columns Data::columns() const {
  Columns views;
  for (const auto& [name, values] : *this) views.push_back({name, values});
  return views;
}

Workspace::Workspace() {
  std::string pattern = std::filesystem::temp_directory_path() / "talweg-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
  std::filesystem::create_directory_symlink(TALWEG_SOURCE_DIR "/examples", folder_ / "examples");
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Workspace::write(const std::string& name, const std::string& content) const {
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return path(name);
}

std::string Workspace::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return content.str();
}

Outcome Workspace::run(const std::string& command) const {
  const std::string programs = std::filesystem::path(TALWEG_COMMAND).parent_path();
  write(".script", fmt::format("PATH=\"{}:$PATH\"\n{}\n", programs, command));
  const int status = std::system(
      fmt::format("cd '{}' && bash .script </dev/null >.out 2>.err", folder_.string()).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

}  // namespace talweg::test
