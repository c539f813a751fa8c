#include <holdfast/testing/environment.hpp>
#include <holdfast/testing/samples.hpp>

#include <cstdlib>
#include <stdexcept>

namespace holdfast::testing {

std::string required_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr) {
        throw std::runtime_error{std::string{name} + " is not set. Run this program through cmake/with-postgres.sh."};
    }
    return value;
}

std::string samples() {
    const char* folder = std::getenv("HOLDFAST_SAMPLES");
    return folder == nullptr ? "" : folder;
}

}  // namespace holdfast::testing
