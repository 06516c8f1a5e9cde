#include "support/helpers.hpp"

namespace talweg::test {
namespace {

TEST(Predict, GivesTheTextbookBandsOfALine) {
  const Data data{{"x", {0, 1, 2, 3, 4}}, {"y", {1, 3, 2.5, 3.5, 5.25}}};
  const Data fresh{{"x", {6, std::nan("")}}};
  for (const char* formula : {"y ~ a + b*x", "y ~ ."}) {
    const FittedModel model = parse_fitted_model(to_json(fit(formula, data.columns()).model));
    const Prediction result = predict(model, fresh.columns());
    const double reach = 3.182446305284263 * std::sqrt(1.45 / 3);
    EXPECT_NEAR(result.predicted[0], 6.65, 1e-13);
    EXPECT_NEAR(result.confidence_high[0], 6.65 + reach * std::sqrt(0.2 + 1.6), 1e-10);
    EXPECT_NEAR(result.prediction_low[0], 6.65 - reach * std::sqrt(1.2 + 1.6), 1e-10);
    EXPECT_THAT(result.predicted[1], testing::IsNan());
  }
}

TEST(Predict, KeepsProbabilitiesInsideTheirRangeAndCountsWhole) {
  const Data data{{"x", {0, 0, 0, 0, 1, 1, 1, 1}}, {"y", {1, 0, 0, 0, 1, 1, 1, 0}}};
  const Prediction odds =
      predict(fit("y ~ .", data.columns(), {.loss = Loss::logistic}).model, data.columns());
  EXPECT_NEAR(odds.predicted[0], 0.25, 1e-12);
  EXPECT_NEAR(odds.confidence_low[0],
              1 / (1 + 3 * std::exp(1.959963984540054 * std::sqrt(4.0 / 3))), 1e-9);

  const Data counts{{"y", std::vector<double>(5000, 10)}};
  const Prediction count =
      predict(fit("y ~ m", counts.columns(), {.loss = Loss::poisson}).model, counts.columns());
  EXPECT_EQ(count.prediction_low[0], 4);
  EXPECT_EQ(count.prediction_high[0], 17);
}

TEST(Predict, UsesEachGroupsCurveAndKeepsLabelsText) {
  const Workspace workspace;
  workspace.write("d.csv", "g,x,y\n=A1,1,2\n=A1,2,4\nb,1,5\nb,2,10\n");
  workspace.write("new.csv", "x,g\n10,b\n10,=A1\n");
  const Outcome outcome = workspace.run(
      "talweg fit d.csv 'y ~ a*x^n' --fix n=1 --by g --save m.json >&2 && talweg predict m.json "
      "new.csv");
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("^g,x,predicted,confidence_low,confidence_high,prediction_low,"
                                     "prediction_high\nb,10,(50,|50\\.0{9}|49\\.9{9})"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\n'=A1,10,(20,|20\\.0{9}|19\\.9{9})"));
}

TEST(SavedModel, OfFormatVersionOneOpens) {
  const Prediction result = predict(load(TALWEG_SOURCE_DIR "/tests/data/model-version-1.json"),
                                    Data{{"x", {0.25}}}.columns());
  EXPECT_NEAR(result.predicted[0], 5.245975155504832, 1e-12);
  EXPECT_NEAR(result.prediction_high[0], 5.389086837870431, 1e-12);
}

TEST(SavedModel, OfFormatVersionOneKeepsItsLineEndsAndItsSigma) {
  auto json = nlohmann::json::parse(
      read_file(TALWEG_SOURCE_DIR "/tests/data/model-version-1.json", 1 << 20));
  json["formula"] = "y ~ a*exp  # A decay.\n  (-b*x)\n + c";
  json["sigma"] = "x-x";
  const FittedModel model = parse_fitted_model(to_json(parse_fitted_model(json.dump())));
  const Prediction result = predict(model, Data{{"x", {0.25}}, {"x-x", {1}}}.columns());
  EXPECT_NEAR(result.prediction_high[0], 5.389086837870431, 1e-12);
  EXPECT_TRUE(std::isnan(predict(model, Data{{"x", {0.25}}}.columns()).prediction_high[0]));
}

TEST(SavedModel, ThatIsDamagedOrNewerGetsAClearMessage) {
  const std::string good = Workspace().read("examples/decay-model.json");
  const auto message_with = [&](const char* pointer, const nlohmann::json& value) {
    auto json = nlohmann::json::parse(good);
    json[nlohmann::json::json_pointer(pointer)] = value;
    return error_of([&] { parse_fitted_model(json.dump()); });
  };
  EXPECT_THAT(message_with("/version", 99), HasSubstr("upgrade Talweg"));
  EXPECT_THAT(message_with("/format", "other"), HasSubstr("not a saved model"));
  EXPECT_THAT(message_with("/curves/0/parameters/a", "five"), HasSubstr("damaged"));
  EXPECT_THAT(message_with("/curves/0/covariance_root/1", nlohmann::json::array()),
              HasSubstr("damaged"));
  EXPECT_THAT(error_of([&] { parse_fitted_model(good.substr(0, good.size() / 2)); }),
              HasSubstr("damaged"));
}

}  // namespace
}  // namespace talweg::test
