#include "support/messages.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "talweg/team.hpp"

namespace talweg {
namespace {

/// A failure that every rank knows of already.
class SharedFailure : public InputError {
 public:
  using InputError::InputError;
};

constexpr char kSound = '+';
constexpr char kFailed = '-';

/// Work and failure are both announced by this one exchange, so no rank waits for one that failed.
std::vector<Message> exchange(Team& team, char state, const std::string& content) {
  std::string bytes = encode({.texts = team.gather(state + content)});
  team.broadcast(bytes);
  std::vector<Message> messages;
  for (const std::string& said : decode(bytes).texts) {
    if (said.front() == kFailed) throw SharedFailure(said.substr(1));
    messages.push_back(decode(said.substr(1)));
  }
  return messages;
}

}  // namespace

std::string encode(const Message& message) {
  std::string bytes;
  nlohmann::json::to_msgpack(
      nlohmann::json::array({message.counts, message.numbers, message.texts}), bytes);
  return bytes;
}

Message decode(const std::string& bytes) {
  const nlohmann::json parts = nlohmann::json::from_msgpack(bytes);
  return {parts[0], parts[1], parts[2]};
}

std::vector<Message> share(Team* team, Message mine) {
  if (team == nullptr) return {std::move(mine)};
  return exchange(*team, kSound, encode(mine));
}

std::size_t share_total(Team* team, std::size_t mine) {
  if (team == nullptr) return mine;
  std::size_t total = 0;
  for (const Message& message : share(team, {.counts = {mine}})) total += message.counts[0];
  return total;
}

void succeed_together(Team& team, const std::function<void()>& work) {
  try {
    work();
  } catch (const SharedFailure&) {
    throw;
  } catch (const std::bad_alloc&) {
    exchange(team, kFailed, "out of memory");
  } catch (const InputError& error) {
    exchange(team, kFailed, error.coded());
  } catch (const std::exception& error) {
    exchange(team, kFailed, error.what());
  }
  share(&team, {});
}

}  // namespace talweg
