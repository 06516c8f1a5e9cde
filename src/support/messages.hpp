// What the ranks of a team tell each other. Without a team, a process hears only itself.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace talweg {

class Team;

struct Message {
  std::vector<std::size_t> counts;
  std::vector<double> numbers;
  std::vector<std::string> texts;
};

std::string encode(const Message& message);
Message decode(const std::string& bytes);

/// Gives every rank the message of each, in order. Only for use within `succeed_together`.
std::vector<Message> share(Team* team, Message mine);

/// The sum of the ranks' counts.
std::size_t share_total(Team* team, std::size_t mine);

/// Runs `work` on every rank. If it throws on some, the others learn of it when they next `share`
/// or finish, and all throw an InputError with the message of the lowest rank that failed.
void succeed_together(Team& team, const std::function<void()>& work);

}  // namespace talweg
