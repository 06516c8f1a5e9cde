// A fit must not depend on where its rows are: in memory, in a scratch file, or on several ranks.
#include <fmt/format.h>

#include <cmath>

#include "support/helpers.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace talweg::test {
namespace {

using Json = nlohmann::json;

/// Generated rows, with some gaps, that suit every loss.
std::string generated_csv(std::size_t rows, std::uint64_t seed = 1) {
  Random random(seed);
  std::string text = "x,y,s,hit,n,g\n";
  for (std::size_t i = 0; i < rows; ++i) {
    const double x = random.uniform(0, 5);
    const double y = 5 * std::exp(-0.7 * x) + 1 + random.normal() * (i % 50 == 7 ? 0.8 : 0.1);
    text += fmt::format("{},{},{},{},{},{}\n", x, i % 997 == 5 ? "NA" : fmt::format("{}", y),
                        random.uniform(0.5, 2), random.chance(0.1 + x / 7) ? "yes" : "no",
                        std::round(random.uniform(0, 2 + x)),
                        i > rows * 9 / 10 ? "late" : (i % 3 == 0 ? "b" : "a"));
  }
  return text;
}

Json report_of(const std::function<FitResult()>& run) {
  try {
    Json report = Json::parse(to_json(run()));
    report.erase("seconds");
    report.erase("ranks");
    return report;
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Every rank must throw the error, or none.
Json report_of_team(std::size_t ranks, const std::string& model, const Files& files,
                    const FitOptions& options) {
  std::vector<Json> reports(ranks);
  ThreadTeam::run(ranks, [&](Team& team) {
    reports[team.rank()] =
        report_of([&] { return fit(model, files, options, team).value_or(FitResult()); });
  });
  for (const Json& report : reports) {
    EXPECT_TRUE(reports[0].is_string() ? report == reports[0] : !report.is_string()) << report;
  }
  return reports[0];
}

void expect_ten_digits(const Json& found, const Json& expected) {
  if (expected.is_string() || found.is_string()) {
    EXPECT_EQ(found, expected);
    return;
  }
  ASSERT_EQ(found["status"], expected["status"]);
  if (expected["status"] == "unbounded") return;  // Where such a run stops is chance.
  const Json flat = found.flatten();
  const Json wanted = expected.flatten();
  for (const auto& item : wanted.items()) {
    const auto names = [&](const char* key) { return item.key().find(key) != std::string::npos; };
    if (names("iterations") || names("evaluations") || names("hessian") || names("message"))
      continue;
    const Json value = flat.value(item.key(), Json("absent"));
    if (value.is_number() && item.value().is_number()) {
      const double number = item.value();
      EXPECT_NEAR(value, number, 1e-10 * std::abs(number)) << item.key();
    } else {
      EXPECT_EQ(value, item.value()) << item.key();
    }
  }
}

/// Returns the report of the plain fit.
Json expect_same_everywhere(const std::string& model, const Files& files, FitOptions options = {}) {
  SCOPED_TRACE(model);
  Json plain = report_of([&] { return fit(model, files, options); });
  expect_ten_digits(report_of_team(2, model, files, options), plain);
  options.memory = 1;
  EXPECT_EQ(report_of([&] { return fit(model, files, options); }), plain);
  expect_ten_digits(report_of_team(3, model, files, options), plain);
  return plain;
}

class Placement : public testing::Test {
 protected:
  Files files_of(const std::vector<std::string>& contents) {
    Files files;
    for (const std::string& content : contents)
      files.paths.push_back(workspace_.write(fmt::format("{}.csv", files.paths.size()), content));
    return files;
  }

  std::string status(const std::string& model, const FitOptions& options = {}) {
    const Json report = expect_same_everywhere(
        model, files_of({generated_csv(4500), generated_csv(700, 2)}), options);
    return report.is_string() ? report : report["status"];
  }

  /// A column x of `first` in one file and `second` in another, beside a column y.
  Json two_files(const std::vector<std::string>& first, const std::vector<std::string>& second) {
    const auto file = [](const std::vector<std::string>& cells) {
      std::string text = "x|y\n";
      for (std::size_t i = 0; i < cells.size(); ++i)
        text += fmt::format("{}|{}\n", cells[i], i * i);
      return text;
    };
    return expect_same_everywhere("y ~ a + b*x", files_of({file(first), file(second)}));
  }

  const std::string decay_ = "y ~ a*exp(-b*x) + c";
  const Values start_{{"a", 4}, {"b", 1}, {"c", 0}};
  Workspace workspace_;
};

TEST_F(Placement, StartsAreFoundAlike) { EXPECT_EQ(status(decay_), "converged"); }

TEST_F(Placement, EveryLossAgrees) {
  EXPECT_EQ(status(decay_, {.start = start_, .sigma = "s"}), "converged");
  EXPECT_EQ(status(decay_, {.start = start_, .loss = Loss::huber}), "converged");
  EXPECT_EQ(status(decay_, {.start = start_, .loss = Loss::cauchy}), "converged");
  EXPECT_EQ(status("hit ~ sigmoid(a + b*x)", {.loss = Loss::logistic}), "converged");
  EXPECT_EQ(status("n ~ exp(a + b*x)", {.loss = Loss::poisson}), "converged");
  EXPECT_EQ(status("x > 2 ~ sigmoid(a + b*x)", {.loss = Loss::logistic}), "unbounded");
}

TEST_F(Placement, LabelsAgree) {
  // The search for each label's start takes a hundred thousand passes, so it gets fewer rows.
  const Json searched =
      expect_same_everywhere("y ~ a[g]*exp(-b[hit]*x) + c; c ~ normal(1, 0.1); d = a[g]*b[hit]",
                             files_of({generated_csv(300), generated_csv(100, 2)}));
  EXPECT_EQ(searched["status"], "converged");
  EXPECT_EQ(status("y ~ a[g, hit] + b*x; n ~ m[g]; m[g] ~ normal(2, 1)"), "converged");
  EXPECT_EQ(status("y ~ a + b*x", {.by = "g,hit"}), "converged");
}

TEST_F(Placement, GroupsPenaltiesAndProfilesAgree) {
  EXPECT_EQ(status(decay_, {.start = start_, .by = "g"}), "converged");
  EXPECT_EQ(status("y ~ a + b*x", {.by = "g", .shared = {"b"}}), "converged");
  EXPECT_EQ(status("y ~ .", {.l1 = 0.05}), "converged");
  EXPECT_EQ(status("y^2 ~ a + b*sqrt(x)", {.profile = true}), "converged");
  EXPECT_EQ(status("y ~ a + b*x", {.solver = {.rate = 0.01, .steps = 2, .batch = 500}}),
            "step_limit");
}

TEST_F(Placement, IllConditionedModelsKeepTheirDigits) {
  EXPECT_EQ(status("y ~ a + b*(x + 3000) + c*x^2"), "converged");
}

TEST_F(Placement, ManyRowsWithTheirSampleAndWindowsAgree) {
  const Json report =
      expect_same_everywhere(decay_, files_of({generated_csv(140'000)}), {.start = start_});
  EXPECT_EQ(report["rows_skipped"], 141);
  EXPECT_NEAR(report["parameters"]["b"], 0.7, 0.01);
}

TEST_F(Placement, SeveralResponsesAndDistributionsGiveTheSameFit) {
  EXPECT_EQ(status("y ~ a + b*x; n ~ poisson(c + d*x); b ~ normal(-1, 0.1); r = a/b",
                   {.by = "g", .shared = {"b"}, .where = "$0 > 9 and g != \"late\""}),
            "converged");
  EXPECT_EQ(status("x ~ density(1 + b*x, 0, 5)",
                   {.start = {{"b", 0}}, .solver = {.method = Method::newton}}),
            "converged");
}

// Each chunk of rows is integrated to its own last time, so the digits agree only to the tolerance.
TEST_F(Placement, DifferentialEquationsGiveTheSameFit) {
  const std::string model = "du/dx = if(x < 2, b, q)*(c - u); u(0) = a; y ~ u";
  const Files files = files_of({generated_csv(9000)});
  const FitOptions options{.start = {{"a", 5}, {"b", 1}, {"q", 1}, {"c", 1}}};
  FitOptions streamed = options;
  streamed.memory = 1;
  const Json alone = report_of([&] { return fit(model, files, options); });
  ASSERT_EQ(alone["status"], "converged");
  for (const Json& other : {report_of([&] { return fit(model, files, streamed); }),
                            report_of_team(3, model, files, options)}) {
    ASSERT_EQ(other["status"], "converged") << other;
    for (const char* name : {"a", "b", "q", "c"}) {
      EXPECT_NEAR(other["parameters"][name], alone["parameters"][name],
                  1e-3 * alone["stderr"][name].get<double>());
    }
  }
}

TEST_F(Placement, FaultsNameTheSameLine) {
  const std::string rows = generated_csv(4500);
  const auto error = [&](const std::string& model, const std::string& last_row,
                         const FitOptions& options = {}) -> std::string {
    return expect_same_everywhere(model, files_of({rows + "\n" + last_row + "\n"}), options);
  };
  EXPECT_THAT(error(decay_, "1,oops,1,no,1,a"), HasSubstr("0.csv, line 4503, column 'y'"));
  EXPECT_THAT(error(decay_, "1,\"2,1,no,1,a"), HasSubstr("line 4503, column 'y'"));
  EXPECT_THAT(error(decay_, "1,2,-1,no,1,a", {.sigma = "s"}), HasSubstr("line 4503: sigma"));
  EXPECT_THAT(error("hit ~ sigmoid(a*x)", "1,2,1,maybe,1,a", {.loss = Loss::logistic}),
              HasSubstr("line 4503, column 'hit': 'maybe' is a third"));
  EXPECT_THAT(error("y ~ log(a + x)", "-9,2,1,no,1,a", {.start = {{"a", 1}}}),
              HasSubstr("line 4503: the model is NaN"));

  EXPECT_THAT(error("log(x) ~ a*n", "-1,2,1,no,1,a", {.sigma = "n"}),
              HasSubstr("line 4503: the response cannot be computed"));

  Files files = files_of({rows});
  files.paths.push_back(workspace_.path("absent.csv"));
  EXPECT_THAT(expect_same_everywhere(decay_, files).get<std::string>(), HasSubstr("absent.csv"));
}

TEST_F(Placement, AColumnsNotationIsJudgedFromAllItsRows) {
  EXPECT_EQ(two_files({"1,250", "2,500", "3,125"}, {"1,000", "12.5", "3,000"})["status"],
            "converged");
  EXPECT_EQ(two_files({"03/01/24", "04/01/24", "05/01/24"}, {"02/01/24", "01/13/24"})["status"],
            "converged");
  EXPECT_THAT(two_files({"1.5", "2.5", "3.5"}, {"4,5", "5,5", "6,5"}).get<std::string>(),
              HasSubstr("1.csv, line 2, column 'x': '4,5' and the earlier '1.5'"));
  EXPECT_THAT(
      two_files({"23:30", "23:40", "23:50"}, {"00:00", "00:10", "00:20"}).get<std::string>(),
      HasSubstr("pass midnight"));
}

TEST_F(Placement, QuotedLinesThatLookLikeRowsAreNotRows) {
  std::string note;
  for (int i = 0; i < 60'000; ++i) note += "7,9,a\r\n";
  std::string text = "\xef\xbb\xbfTitle\r\n\r\nx,y,note\r\n";
  for (int i = 0; i < 100; ++i)
    text += fmt::format("{},{},\"{}\"\r\n", i, i * i, i == 80 ? note : "plain");
  EXPECT_EQ(expect_same_everywhere("y ~ a + b*x", files_of({text}))["rows_used"], 100);
}

TEST_F(Placement, EveryDivisionOfAFileKeepsEachRowOnce) {
  const Files files = files_of({"\xef\xbb\xbf# Title\nx,y\n1,2\n2,3\n\n3,5\n4,9", "x,y\n5,9\n"});
  const Json plain = report_of([&] { return fit("y ~ a*x", files); });
  EXPECT_EQ(plain["rows_used"], 5);
  for (const std::size_t ranks : {2, 3, 5, 7, 45})
    expect_ten_digits(report_of_team(ranks, "y ~ a*x", files, {}), plain);
}

TEST_F(Placement, EveryDivisionOfAFileFindsTheEndOfItsTable) {
  const std::string rows =
      "Title\nid,x,y\n,s,V\nS1,1,2\n\",2,3\n\",3,5\n# remark\nSE,5,9\nS5,7,9\n";
  for (const std::string end : {"Average,3.6,5.6\nSD,2,3\n\nGain,3\n\nid,u,v\nP,8,9\n",
                                "\nGain,3\n", "Europe,18,28\n", "Total,18,28\nS6,8,9\n"}) {
    const Files files = files_of({rows + end, "x,y\n5,9\n"});
    const Json plain = report_of([&] { return fit("y ~ a*x", files); });
    EXPECT_EQ(plain.is_string(), end[0] == 'E' || end[0] == 'T') << plain;
    for (const std::size_t ranks : {2, 3, 5, 7, 12, 45})
      expect_ten_digits(report_of_team(ranks, "y ~ a*x", files, {}), plain);
  }
}

TEST_F(Placement, AFigureOfStreamedRowsShowsThem) {
  const FitResult result = fit(decay_, files_of({generated_csv(300)}),
                               {.start = start_, .solver = {.figure = true}, .memory = 1});
  const auto& series = result.figure.panels.at(0).series;
  const auto data =
      std::find_if(series.begin(), series.end(), [](const Series& s) { return s.label == "data"; });
  ASSERT_NE(data, series.end());
  EXPECT_EQ(data->x.size(), 299);
}

}  // namespace
}  // namespace talweg::test
