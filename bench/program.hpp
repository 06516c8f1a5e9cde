// What the C++ programs share: a job arrives as JSON on standard input, and the answer leaves as
// JSON on standard output. ours.py is the other end.
#pragma once

#include <chrono>
#include <exception>
#include <iostream>
#include <nlohmann/json.hpp>
#include <vector>

namespace bench {

using Json = nlohmann::json;

template <class Call>
double seconds_of(const Call& call) {
  const auto begin = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

/// The seconds of each of the job's repeats, after one untimed call.
template <class Call>
std::vector<double> time_repeats(const Json& job, const Call& call) {
  call();
  std::vector<double> seconds(job.at("repeats").get<std::size_t>());
  for (double& elapsed : seconds) elapsed = seconds_of(call);
  return seconds;
}

/// Returns the exit code.
template <class Run>
int answer_job(const Run& run) {
  try {
    std::cout << run(Json::parse(std::cin)) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace bench
