// Many series or groups, which learn their starts from each other. The data are generated.
#include "model/policy.hpp"
#include "support/helpers.hpp"
#include "support/random.hpp"

namespace talweg::test {
namespace {

constexpr std::string_view kOnePeak = "y ~ h*exp(-((x - m)/w)^2/2)";

/// Narrow peaks anywhere, so that most examples are no start for a given series.
struct ScatteredPeaks {
  static constexpr std::size_t kRows = 60;

  explicit ScatteredPeaks(std::size_t count) {
    Random random(5);
    for (std::size_t i = 0; i < count; ++i) {
      const double height = std::exp(random.uniform(0, 4));
      centers.push_back(random.uniform(2, 28));
      for (const double place : x) {
        table["x"].push_back(place);
        table["g"].push_back(static_cast<double>(i));
        table["y"].push_back(height * std::exp(-std::pow(place - centers[i], 2) / 2) +
                             0.02 * random.normal());
      }
    }
  }

  [[nodiscard]] ManyFits fit_all(const FitOptions& options = {}) const {
    return fit_many(kOnePeak, {{"x", x}}, {"y", table.at("y")}, options);
  }

  std::vector<double> x = evenly(0, 30, kRows);
  std::vector<double> centers;
  Data table;
};

TEST(ManySeries, FindEveryPeakWithFewSearchesOnAnyNumberOfThreads) {
  const ScatteredPeaks peaks(kManySeries + 11);
  const ManyFits fits = peaks.fit_all({.solver = {.threads = 2}});
  const FitResult groups =
      fit(kOnePeak, peaks.table.columns(), {.by = "g", .solver = {.threads = 1}});
  ASSERT_TRUE(groups.converged());
  int searched = 0;
  for (std::size_t i = 0; i < peaks.centers.size(); ++i) {
    EXPECT_EQ(fits.statuses[i], Status::converged);
    EXPECT_NEAR(fits.parameters[3 * i + 1], peaks.centers[i], 0.1) << i;
    EXPECT_NEAR(fits.parameters[3 * i + 2], 1, 0.1) << i;
    EXPECT_EQ(fits.parameters[3 * i + 1], groups.groups[i]["m"]) << i;
    searched += groups.groups[i].work.evaluations > 300 ? 1 : 0;
  }
  EXPECT_GT(searched, 0);
  EXPECT_LT(searched, 60);
}

TEST(ManySeries, SearchForOneThatItsNeighboursLeadAstray) {
  ScatteredPeaks peaks(kManySeries);
  // All have a peak at 10. In one, a far greater but narrow peak stands where none has been seen.
  Random random(1);
  std::vector<double>& y = peaks.table["y"];
  constexpr std::size_t kOdd = 333;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double x = peaks.table["x"][i];
    y[i] = std::exp(-std::pow(x - 10, 2) / 2) + 0.02 * random.normal();
    if (i / ScatteredPeaks::kRows == kOdd) y[i] += 2 * std::exp(-std::pow((x - 25) / 0.5, 2) / 2);
  }
  const ManyFits fits = peaks.fit_all();
  EXPECT_NEAR(fits.parameters[3 * kOdd + 1], 25, 0.05);
  EXPECT_NEAR(fits.parameters[3 * (kOdd + 1) + 1], 10, 0.1);
}

TEST(ManySeries, SearchAgainWhereACommonStartFitsWorseThanForTheRest) {
  // From this start, the last wave ends in a minimum that explains next to nothing.
  const std::vector<double> x = evenly(0, 10, 80);
  const std::vector<double> frequencies{2, 2.05, 1.95, 2.1, 5};
  std::vector<double> y;
  for (std::size_t i = 0; i < frequencies.size(); ++i) {
    const Data wave = Data::from(
        x, [&](double t) { return std::sin(frequencies[i] * t); }, 0.05, i);
    y.insert(y.end(), wave.at("y").begin(), wave.at("y").end());
  }
  const ManyFits fits =
      fit_many("y ~ a*sin(w*x)", {{"x", x}}, {"y", y}, {.start = {{"a", 1}, {"w", 2}}});
  for (std::size_t i = 0; i < frequencies.size(); ++i)
    EXPECT_NEAR(fits.parameters[2 * i + 1], frequencies[i], 0.01);
}

/// Series for which a neighbour's fit often leads to a wrong minimum, or to another of equal ones.
struct HardSeries {
  std::string_view model;
  std::size_t rows;
  std::function<std::function<double(double)>(Random&)> draw_curve;
  double noise;
  FitOptions options;
};

std::vector<HardSeries> hard_series() {
  const auto bell = [](double z) { return std::exp(-z * z / 2); };
  const auto on_slope = [=](Random& r) {
    return [=, b = r.uniform(0.5, 1), m = r.uniform(3, 27)](double x) {
      return b * x + bell((x - m) / 0.5);
    };
  };
  const auto counts = [=](Random& r) {
    return [=, &r, m = r.uniform(3, 27), h = r.uniform(10, 25)](double x) {
      const double mean = 6 + h * bell((x - m) / 0.6);
      return std::max(0.0, std::round(mean + std::sqrt(mean) * r.normal()));
    };
  };
  const auto dip = [=](Random& r) {
    return [=, m = r.uniform(3, 27)](double x) { return (20 + x) * (1 - bell(2 * (x - m)) / 25); };
  };
  const auto wave = [](Random& r) {
    return
        [w = r.uniform(0.2, 0.9), p = r.uniform(-3, 3)](double x) { return std::sin(w * x + p); };
  };
  const auto pair = [=](Random& r) {
    return [=, m = r.uniform(5, 13), n = r.uniform(17, 25)](double x) {
      return bell(x - m) + 2 * bell(x - n);
    };
  };
  return {{"y ~ c + b*x + h*exp(-((x - m)/w)^2/2)", 60, on_slope, 0.1},
          {"y ~ c + h*exp(-((x - m)/w)^2/2)", 60, counts, 0, {.loss = Loss::poisson}},
          {"y ~ (c + b*x)*(1 - h*exp(-((x - m)/w)^2/2))", 60, dip, 0.1},
          {"y ~ a*sin(w*x + p)", 12, wave, 0.2},
          {"y ~ a*sin(w*x + p)", 30, wave, 0.05},
          {"y ~ a*exp(-(x - m)^2/2) + b*exp(-(x - n)^2/2)", 60, pair, 0.05}};
}

TEST(ManySeries, EndWhereASearchForEachWould) {
  constexpr std::size_t kCompared = 60;
  for (const HardSeries& kind : hard_series()) {
    SCOPED_TRACE(kind.model);
    const std::vector<double> x = evenly(0, 30, kind.rows);
    Random random(3);
    std::vector<double> y;
    for (std::size_t i = 0; i < kManySeries; ++i) {
      const auto curve = kind.draw_curve(random);
      for (const double place : x) y.push_back(curve(place) + kind.noise * random.normal());
    }
    const auto fit_first = [&](std::size_t count) {
      return fit_many(kind.model, {{"x", x}}, {"y", std::span(y).first(count * x.size())},
                      kind.options);
    };
    const ManyFits learned = fit_first(kManySeries);
    const ManyFits searched = fit_first(kCompared);
    for (std::size_t k = 0; k < searched.parameters.size(); ++k) {
      const std::size_t series = k / searched.names.size();
      if (searched.reasons[series] != Reason::minimum) continue;
      EXPECT_NEAR(learned.parameters[k], searched.parameters[k], searched.standard_errors[k] / 100)
          << series;
    }
  }
}

TEST(ManySeries, RecoverFromAStartThatSuitsFewOfThem) {
  const ScatteredPeaks peaks(40);
  const ManyFits fits = peaks.fit_all({.start = {{"h", 4}, {"m", 15}, {"w", 1}}});
  for (std::size_t i = 0; i < peaks.centers.size(); ++i)
    EXPECT_NEAR(fits.parameters[3 * i + 1], peaks.centers[i], 0.1) << i;
}

TEST(ManySeries, TakeNoRedundantParameterForARunaway) {
  constexpr std::size_t kSeries = 10;
  const std::vector<double> x = evenly(0.1, 5, 30);
  Random random(1);
  std::vector<double> y;
  for (std::size_t i = 0; i < kSeries; ++i) {
    for (const double place : x) y.push_back(3 * std::exp(-0.7 * place) + 0.06 * random.normal());
  }
  const ManyFits fits = fit_many("y ~ a*exp(b - k*x)", {{"x", x}}, {"y", y},
                                 {.start = {{"a", 1}, {"b", 1}, {"k", 1}}});
  EXPECT_THAT(fits.reasons, testing::Each(Reason::one_of_equal_minima));
}

/// The pixels of an image of 9 rows by 11 columns.
Data spot_pixels() {
  Data pixels;
  for (const double y : evenly(0, 8, 9)) {
    for (const double x : evenly(0, 10, 11)) {
      pixels["x"].push_back(x);
      pixels["y"].push_back(y);
    }
  }
  return pixels;
}

/// Fits such images from a start in their middle.
ManyFits fit_spots(const std::vector<double>& counts, const Options& solver = {}) {
  const Data pixels = spot_pixels();
  FitOptions options{.loss = Loss::poisson, .solver = solver};
  options.start = {{"b", 3}, {"a", 12}, {"x0", 5}, {"y0", 4}, {"s", 1.2}};
  options.solver.bounds = {{"b", {.low = 0}}};
  return fit_many("n ~ b + a*exp(-((x - x0)^2 + (y - y0)^2)/(2*s^2))", pixels.columns(),
                  {"n", counts}, options);
}

// From the start, a dip grows wider and deeper without end.
TEST(ManySeries, TakeNoRunawayForASpot) {
  const std::vector<double> counts{4, 5, 2, 4, 6, 4, 4,  3, 3,  1, 5, 3, 6, 5, 1,  5, 2, 1,  4, 3,
                                   3, 1, 6, 3, 5, 4, 5,  4, 2,  2, 1, 4, 3, 9, 10, 9, 5, 4,  1, 2,
                                   4, 5, 4, 2, 2, 9, 10, 6, 10, 4, 2, 2, 2, 5, 3,  5, 5, 10, 1, 8,
                                   2, 2, 2, 3, 1, 5, 6,  6, 4,  8, 2, 5, 3, 4, 3,  2, 2, 6,  4, 3,
                                   3, 8, 4, 3, 2, 3, 1,  1, 4,  8, 3, 0, 2, 2, 3,  6, 4, 3,  2};
  EXPECT_NE(fit_spots(counts, {.steps = 400}).statuses[0], Status::converged);
  EXPECT_NEAR(fit_spots(counts).parameters[2], 1.445, 0.01);
}

// A peak between four bright pixels fits ever better as it grows taller and narrower.
TEST(ManySeries, TakeNoNeedleForASpot) {
  const std::vector<double> counts{3, 5, 5, 6,  2, 2, 3, 3, 0, 2, 6, 4, 4, 8, 2, 3, 3, 4, 4, 2,
                                   6, 3, 2, 10, 7, 2, 5, 0, 4, 1, 0, 5, 3, 2, 2, 4, 4, 2, 6, 1,
                                   3, 3, 2, 1,  4, 7, 3, 2, 4, 2, 4, 6, 7, 2, 1, 3, 3, 2, 7, 5,
                                   3, 4, 4, 1,  2, 3, 4, 2, 0, 2, 2, 4, 3, 2, 2, 3, 1, 4, 3, 0,
                                   0, 4, 2, 2,  1, 4, 2, 2, 3, 2, 4, 4, 5, 3, 1, 4, 2, 4, 2};
  EXPECT_EQ(fit_spots(counts).statuses[0], Status::unbounded);
}

TEST(ManySeries, SearchForASpotWhereTheStartFitsOnlyNoise) {
  constexpr std::size_t kImages = 20;
  Random random(1);
  std::vector<double> counts;
  Data pixels = spot_pixels();
  for (std::size_t image = 0; image < kImages; ++image) {
    for (std::size_t i = 0; i < pixels["x"].size(); ++i) {
      const double squared = std::pow(pixels["x"][i] - 9, 2) + std::pow(pixels["y"][i] - 1, 2);
      const double mean = 3 + 10 * std::exp(-squared / 2);
      counts.push_back(std::max(0.0, std::round(mean + std::sqrt(mean) * random.normal())));
    }
  }
  const ManyFits fits = fit_spots(counts);
  for (std::size_t image = 0; image < kImages; ++image)
    EXPECT_NEAR(fits.parameters[5 * image + 2], 9, 1.5) << image;
}

TEST(ManySeries, InGroupsStillRecoverFromAPoorStart) {
  ScatteredPeaks peaks(kManySeries);
  std::vector<double>& y = peaks.table["y"];
  Random random(2);
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double frequency = i < ScatteredPeaks::kRows ? 1.7 : 0.5;
    y[i] = std::sin(frequency * peaks.table["x"][i]) + 0.05 * random.normal();
  }
  const FitResult result =
      fit("y ~ a*sin(w*x)", peaks.table.columns(), {.start = {{"a", 1}, {"w", 0.5}}, .by = "g"});
  EXPECT_NEAR(result.groups[0]["w"], 1.7, 0.01);
  EXPECT_THAT(result.groups[0].notes, testing::Contains(HasSubstr("took over")));
  EXPECT_EQ(result.groups[1].policy.standard_errors_left, 1e-4);
}

}  // namespace
}  // namespace talweg::test
