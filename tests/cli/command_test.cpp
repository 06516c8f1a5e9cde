#include "support/helpers.hpp"

namespace talweg::test {
namespace {

TEST(Command, PrintsTheContractsJson) {
  const Outcome outcome = Workspace().run("talweg fit examples/line.csv 'y ~ w0 + w1*x' --json");
  EXPECT_EQ(outcome.exit_code, 0);
  const auto json = outcome.json();
  EXPECT_EQ(json["status"], "converged");
  EXPECT_NEAR(json["parameters"]["w1"], 0.5, 1e-14);
  EXPECT_EQ(json["rows_used"], 30);
  for (const char* key : {"message", "objective", "at_bound", "method", "iterations", "evaluations",
                          "seconds", "rss", "rows_skipped"}) {
    EXPECT_TRUE(json.contains(key)) << key;
  }
}

TEST(Command, ReadsStandardInputAndAFormulaFile) {
  const Workspace workspace;
  workspace.write("model.txt", "y ~ a*x\n");
  EXPECT_DOUBLE_EQ(workspace.run("printf 'x,y\\n1,3\\n2,6\\n' | talweg fit - @model.txt --json")
                       .json()["parameters"]["a"],
                   3);
}

TEST(Command, TakesAFormulaThatBeginsWithMinus) {
  const auto json = Workspace().run("talweg minimize --json '-cos(x)' --start x=-0.5").json();
  EXPECT_NEAR(json["parameters"]["x"], 0, 1e-12);
}

TEST(Command, WritesTheHistoryAndExitsWithOneAtTheStepLimit) {
  const Workspace workspace;
  EXPECT_EQ(workspace.run("talweg minimize 'x^2' --start x=8 --rate 0.25 --steps 2 --history h.csv")
                .exit_code,
            1);
  EXPECT_EQ(workspace.read("h.csv"),
            "iteration,objective,gradient_norm,x\n0,64,16,8\n1,16,8,4\n2,4,4,2\n");
}

TEST(Command, JoinsListsThatAreGivenTwice) {
  const Workspace workspace;
  const auto json = workspace
                        .run(
                            "talweg minimize 'x^2 + y^2' --start x=1 --start=y=2 --method gd "
                            "--method adam --rate 0.1 --rate 0.2,0.3 --steps 0 --json --json")
                        .json();
  EXPECT_EQ(json["objective"], 5);
  EXPECT_EQ(json["runs"].size(), 6);
  EXPECT_EQ(workspace.run("talweg diff 'x*y' --at x=2 --at y=3 --json").json()["value"], 6);
}

TEST(Command, UsesOneThreadIfItCanHaveNoMore) {
  if (!kIsLinux || TALWEG_IS_EMULATED) GTEST_SKIP();  // QEMU needs a thread of its own.
  const Workspace workspace;
  // The limit does not bind root, and the leak checker needs a thread of its own.
  const Outcome outcome = workspace.run(
      "cp \"$(which talweg)\" . && chmod a+rx . talweg;"
      "if ((EUID == 0)); then user='setpriv --reuid=65534'; fi;"
      "seq 100000 | awk 'BEGIN { print \"x,y\" } { print $1 \",\" 3*sqrt($1) }' |"
      "ASAN_OPTIONS=detect_leaks=0 $user prlimit --nproc=1 ./talweg fit - 'y ~ a*x^b' --json");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_NEAR(outcome.json()["parameters"]["b"], 0.5, 1e-6);
}

TEST(Command, HasHelpAndAVersion) {
  const Workspace workspace;
  EXPECT_THAT(workspace.run("talweg --help").out, HasSubstr("Examples:"));
  EXPECT_THAT(workspace.run("talweg fit --help").out, HasSubstr("--start"));
  EXPECT_EQ(workspace.run("talweg --version").out, "talweg " + std::string(version()) + "\n");
}

TEST(Command, RefusesBadInputWithOneClearMessage) {
  const Workspace workspace;
  workspace.write("d.csv", "x,y\n1,2\n2,4\n\n3,0\n");
  workspace.write("text.csv", "x,y\n1,2\n\n2,abc\n3,4\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"fit none.csv 'y ~ a*x'", "cannot open none.csv"},
      {"fit d.csv 'z ~ a*x'", "the response 'z' is not a column of d.csv"},
      {"fit text.csv 'y ~ a*x'", "text.csv, line 4, column 'y': 'abc'"},
      {"fit d.csv 'y ~ 2*x'", "no parameter"},
      {"fit d.csv 'y ~ a*t'", "uses no column"},
      {"fit d.csv 'log(y) ~ a*x'", "d.csv, line 5: the response cannot be computed"},
      {"fit d.csv 'y ~ sqrt(a - x)' --start a=1.5", "d.csv, line 3: the model is NaN at the start"},
      {"fit d.csv 'y ~ a + b*log(x - 1)'", "d.csv, line 2, a part of it that has no"},
      {"fit d.csv 'y ~ a*log(x - b) + sqrt(2.5 - x)'", "d.csv, line 5, a part of it"},
      {"fit d.csv 'y ~ a + b*x + c*x^2 + d*x^3'", "too few"},
      {"fit d.csv 'y ~ a*x' --start b=1", "--start names 'b'"},
      {"fit d.csv 'y ~ a*x' --history d.csv", "will not be overwritten"},
      {"fit 'y ~ a*x'", "fit takes FILE... MODEL"},
      {"minimize 'log(x)' --start x=-1", "NaN at the start, x = -1"},
      {"minimize 'x^2' --start x", "--start takes a list"},
      {"minimize 'x^2' --start x=1,x=2", "twice"},
      {"minimize 'x^2' --start x=1 --start x=2", "names 'x' twice"},
      {"minimize 'x^2' --steps 1 --steps=2", "--steps is given twice"},
      {"fit d.csv 'y ~ a*x' --save a.json --save b.json", "--save is given twice"},
      {"minimize 'x^2' --rate scan --rate 0.1", "--rate needs a number"},
      {"minimize 'x^2' --method best", "there is no method 'best'"},
      {"minimize 'x^2' --rate -1", "--rate must be a positive number"},
      {"minimize 'x^2' --steps", "--steps needs a value"},
      {"minimize 'x^2' --fast", "no option --fast"},
      {"minimize '3'", "no variable"},
      {"diff 'x*y' --at x=1", "no value for 'y'"},
      {"integrate 'x^2'", "no command 'integrate'"},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = workspace.run("talweg " + arguments);
    EXPECT_EQ(outcome.exit_code, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace talweg::test
