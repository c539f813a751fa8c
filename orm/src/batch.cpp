#include <holdfast/orm/batch.hpp>

namespace holdfast {

std::vector<Result> Outcome::results_or_throw() && {
    if (!failure) {
        return std::move(results);
    }
    try {
        std::rethrow_exception(failure->error);
    } catch (const Error& error) {
        if (failure->facts.stored == Stored::unknown && error.stored() != Stored::unknown) {
            throw CommitInDoubt{std::string{"Cannot tell whether the transaction was committed: its answer was lost, "
                                            "and sending it again failed. "} +
                                error.what()};
        }
        throw;
    }
}

}  // namespace holdfast
