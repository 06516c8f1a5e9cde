#include "report/json.hpp"

#include "talweg/diff.hpp"
#include "talweg/fit.hpp"

namespace talweg {
namespace {

Json run_json(const Run& run, std::span<const std::string> names) {
  Json json{{"status", to_string(run.status)},
            {"message", run.message},
            {"parameters", by_name(names, run.parameters)},
            {"objective", run.objective},
            {"method", to_string(run.method)},
            {"iterations", run.iterations},
            {"evaluations", run.work.evaluations},
            {"hessian_evaluations", run.work.hessians}};
  if (run.rate) json["rate"] = *run.rate;
  if (run.pace) json["pace"] = to_string(*run.pace);
  return json;
}

}  // namespace

std::string json_text(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

Json result_json(const Result& result) {
  Json json = run_json(result, result.names);
  json["at_bound"] = result.at_bound;
  json["notes"] = result.notes;
  json["seconds"] = {{"read", result.seconds.read}, {"solve", result.seconds.solve}};
  for (const Run& run : result.runs) json["runs"].push_back(run_json(run, result.names));
  for (const Minimum& minimum : result.minima) {
    json["minima"].push_back({{"parameters", by_name(result.names, minimum.parameters)},
                              {"objective", minimum.objective},
                              {"times_reached", minimum.times_reached}});
  }
  return json;
}

std::string to_json(const Result& result) { return json_text(result_json(result)); }

std::string to_json(const FitResult& result) {
  Json json = result_json(result);
  json["columns"] = result.columns;
  json["rss"] = result.rss;
  json["rows_used"] = result.rows_used;
  json["rows_skipped"] = result.rows_skipped;
  return json_text(json);
}

std::string to_json(const Derivatives& derivatives) {
  return json_text({{"value", derivatives.value},
                    {"gradient", by_name(derivatives.names, derivatives.gradient)},
                    {"at", by_name(derivatives.names, derivatives.point)},
                    {"scheme", to_string(derivatives.scheme)}});
}

}  // namespace talweg
