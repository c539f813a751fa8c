#pragma once

#include <holdfast/testing/child_process.hpp>
#include <holdfast/testing/test.hpp>

#include <string>
#include <vector>

namespace holdfast::testing {

/// Runs the command with `url` as its DATABASE_URL.
inline Finished run_holdfast(const std::string& url, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), HOLDFAST_PROGRAM);
    return run_command({std::move(arguments), {"DATABASE_URL=" + url}});
}

}  // namespace holdfast::testing
