#include <holdfast/orm/batch.hpp>

namespace holdfast {

std::vector<Result> Outcome::results_or_throw() && {
    if (failure) {
        std::rethrow_exception(failure->error);
    }
    return std::move(results);
}

}  // namespace holdfast
