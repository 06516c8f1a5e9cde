// The table among the other blocks of its file.
#include <fmt/format.h>

#include "table/reading.hpp"

namespace talweg::test {
namespace {

const Cells kClean{{1, 2, 3, 5, 8}, {2.5, 4, 6, 9, 7}};
const std::string kPlain = "1,2.5\n2,4\n3,6\n5,9\n8,7\n";
const std::string kWithIds = "id,x,y\nS1,1,2.5\nS2,2,4\nS3,3,6\nS4,5,9\nS5,8,7\n";

void expect_clean(const std::string& content, const std::vector<std::string>& names = {"x", "y"}) {
  Cells cells;
  EXPECT_THAT(error_of([&] { cells = read_columns(content, names); }),
              testing::Not(HasSubstr("d.csv")))
      << content.substr(0, 300);
  EXPECT_EQ(cells, kClean) << content.substr(0, 300);
}

std::string numbered_rows(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("{},0.5\n", i);
  return text;
}

TEST(Blocks, AboveTheTableAreLeftOut) {
  using namespace std::string_literals;
  for (const std::string& above :
       {"x,y\ns,mV\n,Avg\n"s, "x,y\n#,1/s\n"s, "x,y,Comment\n"s, "x,y\n[Data]\n"s,
        "Device: bench\0\0\0\0\nx,y\n"s, "x,y,Start,Step\nSequence,Volt,-6e-3,1e-5\n"s,
        "Variables,y,x,a\nx,y\n"s, "Axis,y\nGain,3\nOffset,4\nx,y\n"s, "1024\n"s,
        "Points,5\nFirst,1\nLast,8\n"s, "Mode:,fast\n"s, "u,v\n" + numbered_rows(110) + "x,y\n",
        "x,v\n" + numbered_rows(90'000) + "\nx,y\n"}) {
    expect_clean(above + kPlain);
  }
  expect_clean("y vs x\nx y z\n1 2.5 0\n2 4 0\n3 6 0\n5 9 0\n8 7 0\n");
  expect_clean("% t (s)  y\n1 2.5\n2 4\n3 6\n5 9\n8 7\n", {"t (s)", "y"});
  expect_clean("Operator,Ann\n" + kPlain, {"c1", "c2"});
}

TEST(Blocks, BelowTheTableAreLeftOut) {
  for (const std::string below :
       {">>>End<<<\n", "Gain,3\nOffset,4\n", "\n[Log]\n2024-03-01\n7,8,9\n", "\x1a", "(5 rows)\n",
        "Total,19\n", "-----,-----\n"}) {
    expect_clean(fmt::format("x,y\n{}{}", kPlain, below));
    expect_clean(kPlain + below);
  }
  expect_clean("x,y\n" + kPlain + "\nPeaks\nPlace,Height\n4,5\n6,7\n");
  expect_clean("x,y\n" + kPlain + "x,v\n" + numbered_rows(90'000));
  for (const std::string below :
       {"#Total,19,28.5\n", "#S6,9,9\n", "Total,19,28.5\n",
        "Mean,3.8,5.7\nSD,2.8,2.5\nCV%,73%,44%\n", "Average,3.8,5.7\n\nStd. Dev.,2.8,2.5\n",
        "N,5,5\nMin,1,2.5\nMax,8,9\n", "Mittelwert (n = 5),3.8,5.7\n", "\nGain,3\n",
        "\n,x,y\nMean,3.8,5.7\n", "END\n", "\nStd. Deviation,2.8,2.5\n",
        "Mean,3.8,5.7\n95% CI,1,2\nQ1,2,4\n", ",,\nGain,3,\nDate,2024-03-01,\n"}) {
    expect_clean(kWithIds + below);
  }
}

TEST(Blocks, MayHaveSettingsOrTextBesideTheirNumbers) {
  const Workspace workspace;
  const auto path = workspace.write(
      "d.csv", "Points,4,,1,2,\nY unit,V,,2,4,\n,,,3,6,\nProbe,1,,4,8,\n,,,5,10,\n");
  const FitResult result = fit("c5 ~ V*c4", Files{{path}});
  EXPECT_EQ(result.rows_used, 5);
  EXPECT_NEAR(result["V"], 2, 1e-14);
  expect_clean("1,2.5,ok,auto,A\n2,4,ok,auto,A\n3,6,ok,auto,B\n5,9,ok,auto,B\n8,7,ok,auto,C\n",
               {"c1", "c2"});
  expect_clean("k,v,,x,y\nGain,9,,1,2.5\n,,,2,4\n,,,3,6\nMean,6,,5,9\nSD,3,,8,7\n");
  expect_clean("x,y,note\n1,2.5,\n2,4,\n3,6,\n5,9,\n8,7,\n19,28.5,Total\n");
  expect_clean("n,x,y\n1,1,2.5\n2,2,4\n3,3,6\n4,5,9\n5,8,7\n\nLimit,0,100\n");
  expect_clean("x,y,note\n1,2.5\n2,4,odd\n3,6\n5,9\n8,7\n");
}

TEST(Blocks, KeepUnitsApartFromNamesThatTheyMatch) {
  const Workspace workspace;
  const auto path = workspace.write("d.csv", "t,V,I\ns,V,A\n1,3,0\n2,5,0\n4,9,0\n");
  const FitResult result = fit("V ~ A + s*t", Files{{path}});
  EXPECT_NEAR(result["s"], 2, 1e-14);
}

TEST(Blocks, KeepRowsWhoseLabelsOnlyLookLikeSummaries) {
  for (const char* labels : {"Good Average Poor Good Average", "DE FR NO SD PL", "DE FR NO PL SE",
                             "Total Free Total Free Total", "N S N E SE", "#1 #2 #3 #4 #5",
                             "#a1 #b2 #c3 #d4 #e5", "1 2 3 4 blank", "Ann Bo Cy Di Max"}) {
    std::istringstream words(labels);
    std::string text = "id,x,y\n";
    for (std::size_t i = 0; i < kClean[0].size(); ++i) {
      std::string label;
      words >> label;
      text += fmt::format("{},{},{}\n", label, kClean[0][i], kClean[1][i]);
    }
    expect_clean(text);
  }
  std::string sorted = "kind,x,y\n";
  for (int i = 0; i < 40'000; ++i) sorted += fmt::format("{},{},1\n", i < 70 ? "AML" : "ALL", i);
  EXPECT_EQ(read_table(sorted, {"x", "y"}).row_count, 40'000);
  const std::string doubling =
      "id,x,y\na,.125,.25\nb,.25,.5\nc,.5,1\nd,1,2\ne,2,4\nf,4,8\ng,8,16\nh,16,32\ntop,32,64\n";
  EXPECT_EQ(read_table(doubling, {"x", "y"}).row_count, 9);
}

TEST(Blocks, AreRefusedWhereARowCouldBeLost) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {kWithIds + "All,19,28\n", "line 7: 'All,19,28' may be data, or a row of totals"},
      {kWithIds + "Europe,19,28.5\n", "line 7: this row is the sum"},
      {kWithIds + ",19,28.5\n", "line 7: this row is the sum"},
      {kWithIds + "Mean,3.8,5.7\nS6,9,9\n", "line 7: 'Mean,3.8,5.7' is a row of totals"},
      {"id,x,y\nTotal,3,6\nS1,1,2\nS2,2,4\n", "line 2: 'Total,3,6' is a row of totals"},
      {kWithIds + "Medie,3.8,5.7\n", "line 7: this row is the mean"},
      {kWithIds + "\nSD,2.8,2.5\n", "line 8: 'SD,2.8,2.5' may be data"},
      {"x,y\n" + kPlain + "\n19,28.5\n", "line 8: this row is the sum"},
      {"g,x,y\nA,1,2\nA,2,4\nA Total,3,6\nB,4,8\nB Total,4,8\n", "line 4: 'A Total"},
      {"g,x,y\nA,1,3\nA,2,5\nTotal,3,8\nB,4,9\nTotal,4,9\nC,5,11\n", "line 4: 'Total"},
      {kWithIds + "total,1,2\ntotal,3,4\n", "line 7: 'total,1,2' is a row of totals"},
      {kWithIds + "S6,OVER,OVER\n", "line 7, column 'x': 'OVER'"},
      {kWithIds + "S6,high,low\n", "line 7, column 'x': 'high'"},
      {kWithIds + "\nF,lost,lost\nG,lost,lost\nS7,9,9\n", "line 8, column 'x': 'lost'"},
      {kWithIds + "S6\n", "line 7: the row 'S6'"},
      {"x,y\n" + kPlain + "do.,12\ndo.,13\n", "line 7, column 'x': 'do.'"},
      {"x,y\n" + kPlain + "6\n7\n", "line 7: the row '6'"},
      {"x,y\n" + kPlain + "\nDay two,cloudy\n" + kPlain, "line 8, column 'x': 'Day two'"},
      {"9,6,first\n" + kPlain, "line 1: the row '9,6,first'"},
      {"id,x,y\n#a,1,2\n#b,2,4\nc,3,6\n", "line 2: most rows begin with #"},
      {"x,y,note\n1,3,\"rinsed\n4, 5, times\"\n2,5,ok\n", "line 2: a quote opens here"},
      {kWithIds + "S6,9\n", "line 7: the row 'S6,9' has 2 fields"},
      {"x,y\n" + kPlain + "9\n", "line 7: the row '9' has 1 field"},
      {"x,y\n" + kPlain + "O.5,6\n", "line 7, column 'x'"},
      {"x,y\n" + kPlain + "9 6\n", "line 7: the row '9 6'"},
      {"x,y\n9 6\n" + kPlain, "line 2: the row '9 6'"},
      {"9 6\n" + kPlain, "line 1: the row '9 6'"},
      {"9,6\n7\n" + kPlain, "line 2: the row '7'"},
      {"x,y\n" + kPlain + "paused\n" + kPlain, "line 7: the row 'paused'"},
      {"9,6\n7,5\npaused\n" + kPlain, "line 3: the row 'paused'"},
      {"x,y\n" + kPlain + "sensor,offline\n" + kPlain, "line 7, column 'x': 'sensor'"},
      {"x,y\n" + kPlain + "\nRun 2\nx,y\n" + kPlain, "line 9: a second table"},
      {"x,y\n" + numbered_rows(90'000) + "end\n" + std::string(300'000, '\n') + "1,2\n",
       "line 90002:"},
      {"x,y,note\n1,2,a\n2,4,b\n3,6\n", "line 4: the row '3,6' has 2 fields"},
      {"x,y\n1,2,0.1\n2,4.1,0.1\n3,6,0.2\n", "has 3 fields"},
  };
  for (const auto& [content, message] : cases)
    EXPECT_THAT(refusal(content), HasSubstr(message)) << content.substr(0, 200);
  expect_clean("x\ty\n1 2.5\n2\t4\n3\t6\n5\t9\n8\t7\n");
}

TEST(Blocks, AreNamedInTheReport) {
  const Workspace workspace;
  workspace.write("d.csv", "Run 7\nGain,3\n\nn,x,y\n,s,V\n1,1,2\n#5,9,9\n2,2,4\nEnd of data\n");
  const std::string fit = "talweg fit d.csv 'y ~ a*x'";
  EXPECT_THAT(
      workspace.run(fit).out,
      AllOf(HasSubstr("2 lines were left out above the table; the first is d.csv, line 1: 'Run 7'"),
            HasSubstr("d.csv, line 5: ',s,V'"), HasSubstr("d.csv, line 7: '#5,9,9'"),
            HasSubstr("below the table; d.csv, line 9: 'End of data'")));
  EXPECT_EQ(
      workspace.run(fit + " --json").json()["other_lines"],
      nlohmann::json(
          {{"above", 2}, {"empty", 1}, {"header", 1}, {"units", 1}, {"comment", 1}, {"below", 1}}));
}

}  // namespace
}  // namespace talweg::test
