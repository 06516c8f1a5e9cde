#include "report/json.hpp"
#include "talweg/diff.hpp"

namespace talweg {

std::string to_json(const Derivatives& derivatives) {
  return json_text({{"value", derivatives.value},
                    {"gradient", by_name(derivatives.names, derivatives.gradient)},
                    {"at", by_name(derivatives.names, derivatives.point)},
                    {"scheme", to_string(derivatives.scheme)}});
}

}  // namespace talweg
