#pragma once

#include "check/effects.hpp"
#include "check/request.hpp"
#include "sql/script.hpp"

#include <string>
#include <vector>

namespace holdfast::detail {

/// What came of one statement, or of a C++ step.
struct Rehearsed {
    enum class End {
        ran,
        failed,
        left_out,
        locks_everything,  ///< Left out too, since it would lock the catalogs that the real database shares.
    };

    const Script* script = nullptr;
    const SqlStatement* statement = nullptr;  ///< Null for a C++ step.
    std::size_t line = 0;
    End end = End::ran;
    std::string cause{};  ///< Why it failed or was left out.
    Effects effects{};
};

/// Runs `scripts` in the scratch database, with the transactions that `up` gives them. It stops at a failure that no
/// comment accepts. Settings, transaction control and repeats of a plain INSERT are run, but not listed.
std::vector<Rehearsed> rehearse(const std::vector<Script>& scripts, const std::string& scratch_url,
                                const CheckRequest& request);

}  // namespace holdfast::detail
