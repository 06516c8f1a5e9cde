// Runs the commands that the docs and the help show.
#include <fstream>
#include <sstream>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

/// Runs each line that begins with `prefix` and "talweg ". It must exit with 0, or with the code in
/// a closing remark such as "# exit code 1". Returns how many there were.
int run_examples(std::istream& text, const std::string& prefix, const Workspace& workspace) {
  int count = 0;
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(prefix + "talweg ")) continue;
    for (std::string more; line.ends_with('\\') && std::getline(text, more);) line += '\n' + more;
    const bool fails = line.find("# exit code ") != std::string::npos;
    const Outcome outcome = workspace.run(line);
    EXPECT_EQ(outcome.exit_code, fails ? line.back() - '0' : 0) << line << '\n'
                                                                << outcome.out << outcome.err;
    ++count;
  }
  return count;
}

TEST(Examples, InTheDocsRun) {
  const std::filesystem::path root = TALWEG_SOURCE_DIR;
  std::vector<std::filesystem::path> pages{root / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(root / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int count = 0;
  for (const auto& page : pages) {
    std::ifstream text(page);
    count += run_examples(text, "", Workspace());
  }
  EXPECT_GT(count, 5);
}

TEST(Examples, InTheHelpRun) {
  const Workspace workspace;
  for (const std::string command : {"fit", "minimize", "maximize", "solve", "diff", "predict"}) {
    std::istringstream help(workspace.run("talweg " + command + " --help").out);
    EXPECT_GT(run_examples(help, "  ", workspace), 0);
  }
}

}  // namespace
}  // namespace talweg::test
