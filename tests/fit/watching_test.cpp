#include <algorithm>

#include "support/helpers.hpp"

namespace talweg::test {
namespace {

/// Each way of looking on, alone and all together.
std::vector<Options> watched(const Options& plain) {
  std::vector<Options> all(5, plain);
  all[0].history = all[4].history = true;
  all[1].figure = all[4].figure = true;
  all[2].callback = all[4].callback = [](const Progress&) { return true; };
  all[3].heartbeat = all[4].heartbeat = [](const Activity&) { return true; };
  return all;
}

/// The JSON has every digit of every number.
nlohmann::json answer_of(const std::string& json) {
  nlohmann::json answer = nlohmann::json::parse(json);
  const std::function<void(nlohmann::json&)> drop_times = [&](nlohmann::json& result) {
    result.erase("seconds");
    if (result.contains("groups")) std::ranges::for_each(result["groups"], drop_times);
  };
  drop_times(answer);
  return answer;
}

TEST(Watching, ChangesNoBitOfAFit) {
  const Values rough{{"a", 1}, {"b", 0.1}, {"c", 2.6}};
  const std::vector<FitOptions> jobs{
      {},
      {.start = rough},
      {.start = rough, .loss = Loss::huber},
      {.start = rough, .by = "g"},
      {.start = rough, .by = "g", .shared = {"c"}},
      {.start = rough, .solver = {.method = Method::lbfgs}},
      {.start = rough, .solver = {.method = Method::gd, .rate = 0.01, .steps = 20}}};
  // On the larger data, the early steps are taken on a sample.
  for (const std::size_t rows : {40, 70'000}) {
    Data data = Data::from(
        evenly(0, 9, rows), [](double x) { return 3 * std::exp(-0.3 * x) * std::sin(2 * x); }, 0.1);
    for (std::size_t row = 0; row < rows; ++row) data["g"].push_back(static_cast<double>(row % 2));
    for (FitOptions job : std::span(jobs).first(rows < 100 ? jobs.size() : 2)) {
      const auto answer = [&] {
        return answer_of(to_json(fit("y ~ a*exp(-b*x)*sin(c*x)", data.columns(), job)));
      };
      const nlohmann::json plain = answer();
      for (const Options& options : watched(job.solver)) {
        job.solver = options;
        job.solver.history &= job.by.empty() || !job.shared.empty();  // Or it is refused.
        EXPECT_EQ(answer(), plain);
      }
    }
  }
}

TEST(Watching, ChangesNoBitOfAMinimum) {
  const auto answer = [](const Options& options) {
    return answer_of(
        to_json(minimize("100*(y - x^2)^2 + abs(1 - x)", {{"x", -1.2}, {"y", 1}}, options)));
  };
  for (const Options& plain :
       {Options{}, Options{.global = true}, Options{.method = Method::adam}}) {
    for (const Options& options : watched(plain)) EXPECT_EQ(answer(options), answer(plain));
  }
}

}  // namespace
}  // namespace talweg::test
