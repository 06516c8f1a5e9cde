#include "support/helpers.hpp"

namespace talweg::test {
namespace {

using Kind = Series::Kind;

const Series& first_of(const Panel& panel, Kind kind) {
  const auto found = std::find_if(panel.series.begin(), panel.series.end(),
                                  [kind](const Series& s) { return s.kind == kind; });
  if (found == panel.series.end()) throw std::logic_error("the panel has no such series");
  return *found;
}

Figure figure_of_fit(std::string_view model, const Data& data, FitOptions options = {}) {
  options.solver.figure = true;
  return fit(model, data.columns(), options).figure;
}

TEST(Figure, OfAFitHoldsTheDataTheCurveItsBandAndTheResiduals) {
  const Data data{{"x", {0, 1, 2, 3, 4}}, {"y", {1, 3, 2.5, 3.5, 5.25}}, {"s", {2, 2, 2, 2, 2}}};
  const Figure figure = figure_of_fit("y ~ a + b*x", data, {.sigma = "s"});
  ASSERT_EQ(figure.panels.size(), 2);
  const Panel& main = figure.panels[0];
  EXPECT_EQ(figure.title + main.x.label + main.y.label, "y ~ a + b*xxy");
  EXPECT_EQ(first_of(main, Kind::points).y, data.at("y"));
  EXPECT_EQ(first_of(main, Kind::error_bars).v[0], 3);
  const Series& line = first_of(main, Kind::line);
  EXPECT_NEAR(line.y[100], 1.25 + 0.9 * line.x[100], 1e-12);
  EXPECT_LT(first_of(main, Kind::band).u[600], line.y[600]);
  EXPECT_NEAR(first_of(figure.panels[1], Kind::points).y[0], -0.125, 1e-12);
}

TEST(Figure, OfASumHasEachTermOnItsBaseline) {
  const Data data =
      Data::from(evenly(0, 3, 20), [](double x) { return 1 + 2 * std::sin(x) + 3 * std::exp(-x); });
  const Panel panel = figure_of_fit("y ~ c + a*sin(x) + b*exp(-x)", data).panels[0];
  const Series& term = first_of(panel, Kind::line);
  EXPECT_EQ(std::ranges::count(panel.series, "terms", &Series::label), 2);
  EXPECT_NEAR(term.y[100], 1 + 2 * std::sin(term.x[100]), 1e-9);
}

TEST(Figure, OfADistributionIsAHistogramUnderItsDensity) {
  const Data data{{"y", {1, 2, 2, 3}}};
  const Panel panel = figure_of_fit("y ~ normal(m, s)", data).panels.at(0);
  EXPECT_THAT(first_of(panel, Kind::band).v,
              testing::ElementsAre(0.25, 0.25, 0.5, 0.5, 0.25, 0.25));
  EXPECT_NEAR(std::ranges::max(first_of(panel, Kind::line).y), 1 / std::sqrt(std::acos(-1)), 1e-5);
}

TEST(Figure, OfDosesHasALogAxisWithAPlaceForZero) {
  const Data data = Data::from({0, 0.01, 0.1, 1, 10, 100}, [](double x) { return x / (1 + x); });
  const Panel panel = figure_of_fit("y ~ a*x/(k + x)", data).panels[0];
  EXPECT_TRUE(panel.x.log);
  EXPECT_EQ(first_of(panel, Kind::points).x[0], panel.x.zero_at);
  EXPECT_FALSE(
      figure_of_fit("y ~ a*x", Data::from(evenly(1, 1000, 1000), [](double x) { return x; }))
          .panels[0]
          .x.log);
}

TEST(Figure, OfManyRowsIsThinnedButKeepsAnOutlier) {
  Data data = Data::from(
      evenly(0, 1, 300'000), [](double x) { return x; }, 0.05);
  data["y"][123'456] = 3;
  const Series points = first_of(figure_of_fit("y ~ a*x", data).panels[0], Kind::points);
  EXPECT_LT(points.x.size(), 20'000);
  EXPECT_THAT(points.y, testing::Contains(3));
}

TEST(Figure, OfGroupsOrSeveralPredictors) {
  const Data data{{"g", {1, 1, 2, 2}}, {"x", {1, 2, 1, 2}}, {"y", {1, 2, 3, 6}}};
  EXPECT_EQ(figure_of_fit("y ~ a*x", data, {.by = "g"}).panels[1].title, "g = 2");
  const Panel observed = figure_of_fit("y ~ a*x*(2*g - 1)", data).panels[0];
  EXPECT_EQ(observed.x.label, "predicted y");
  EXPECT_THAT(first_of(observed, Kind::points).x,
              testing::Pointwise(testing::DoubleNear(1e-12), data.at("y")));
}

TEST(Figure, OfRatesStaysReadableWhenOneDiverges) {
  const Figure figure = minimize("y^2 + x^2", {{"x", 4}, {"y", 2}},
                                 {.steps = 30, .compare = {.rates = {0.25, 50}}, .figure = true})
                            .figure;
  const Panel& landscape = figure.panels[0];
  EXPECT_EQ(landscape.x.label, "x");
  EXPECT_LT(landscape.x.high, 10);
  EXPECT_EQ(first_of(landscape, Kind::path).x[1], 2);
  const Panel& cost = figure.panels[1];
  EXPECT_EQ(cost.series[1].label, "rate 50: diverging");
  EXPECT_EQ(cost.series[0].y[1], 5);
  EXPECT_LT(cost.y.high, 1e6);
  EXPECT_EQ(minimize("a^2 + b^2 + c^2", {}, {.figure = true}).figure.panels[1].y.label,
            "length of the gradient");
}

TEST(Figure, OfABowlHasArrowsThatPointAtTheOriginAndRoundContours) {
  const Panel panel = figure_of(diff_over("y^2 + x^2", {{"x", -2, 2}, {"y", -2, 2}})).panels[0];
  const Series& arrows = first_of(panel, Kind::arrows);
  ASSERT_EQ(arrows.x.size(), 21 * 21 - 1);
  const double ratio = arrows.u[0] / arrows.x[0];
  EXPECT_LT(ratio, 0);
  for (std::size_t i = 0; i < arrows.x.size(); ++i) {
    EXPECT_NEAR(arrows.u[i], ratio * arrows.x[i], 1e-12);
    EXPECT_NEAR(arrows.v[i], ratio * arrows.y[i], 1e-12);
  }
  const Series& rings = first_of(panel, Kind::guide);
  EXPECT_NEAR(std::hypot(rings.x[0], rings.y[0]), std::hypot(rings.x[1], rings.y[1]), 1e-3);
}

TEST(Figure, OfDifferencesShowsTheirError) {
  const Figure figure =
      figure_of(diff_over("x^2", {{"x", 0, 1}}, {}, {.scheme = Scheme::forward, .step = 0.5}));
  EXPECT_THAT(first_of(figure.panels[1], Kind::points).y,
              testing::Each(testing::DoubleNear(0.5, 1e-12)));
}

TEST(Render, DrawsEachKindInEachFormat) {
  const Workspace workspace;
  for (const char* command :
       {"fit examples/spectrum.csv 'counts ~ a + b*nm' --sigma error",
        "fit examples/exam.csv 'passed ~ .'",
        "fit examples/dose-response.csv 'response ~ a*dose/(k + dose)' --by drug",
        "minimize 'x^2 + y^4' --method gd,newton", "minimize 'x^2 + a^2 + b^2'",
        "minimize 'cos(x)' --global --bounds x=0:20", "diff '1/x' --over x=-1:1 --scheme central",
        "diff 'x*y' --over x=0:1,y=0:100",
        "predict examples/decay-model.json examples/decay.csv"}) {
    const Outcome outcome = workspace.run(std::string("talweg ") + command + " --plot p.svg");
    EXPECT_EQ(outcome.exit_code, 0) << command << outcome.err;
    EXPECT_THAT(workspace.read("p.svg"), HasSubstr("</svg>"));
  }
  const std::string minimise = "talweg minimize 'x^2' --start x=1 --rate 0.4 --plot ";
  for (const auto& [file, magic] : std::map<std::string, std::string>{
           {"p.png", "\x89PNG"}, {"p.PDF", "%PDF"}, {"p.gif", "GIF89a"}}) {
    EXPECT_EQ(workspace.run(minimise + file).exit_code, 0);
    EXPECT_THAT(workspace.read(file), testing::StartsWith(magic));
  }
  EXPECT_THAT(workspace.run(minimise + "-").out, HasSubstr("+------"));
  EXPECT_THAT(workspace.run(minimise + "p.jpg").err, HasSubstr("ends in .png"));
}

TEST(Render, KeepsUsersTextInert) {
  const Workspace workspace;
  workspace.write("d.csv",
                  "g,x_1,y\n\"'; system('touch ran'); '\",1,1\n`touch ran` @a \\,1,2\n\"a\n!touch "
                  "ran\"\"\",1,3\n");
  EXPECT_EQ(workspace.run("talweg fit d.csv 'y ~ a*x_1' --by g --plot '|touch ran.svg'").exit_code,
            0);
  EXPECT_THAT(workspace.read("|touch ran.svg"),
              AllOf(HasSubstr("`touch ran` @a \\"), HasSubstr(">x_1<")));
  EXPECT_EQ(workspace.run("ls ran*").out, "");
}

TEST(Render, WithoutGnuplotStillPrintsTheResult) {
  const Outcome outcome =
      Workspace().run("PATH=$(dirname $(which talweg)) talweg minimize 'x^2' --plot p.png");
  EXPECT_THAT(outcome.out, HasSubstr("converged"));
  EXPECT_THAT(outcome.err, HasSubstr("apt install gnuplot"));
}

}  // namespace
}  // namespace talweg::test
