#pragma once

#include "checker/history.hpp"
#include "client.hpp"

#include <holdfast/testing/child_process.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace stress {

/// The client processes of one run, each a new copy of this program.
class Clients {
public:
    static constexpr int count = 4;

    /// Starts them. It chooses the folder and the numbers itself.
    explicit Clients(ClientOptions options);

    /// Ends one with SIGKILL, and starts another in its place.
    void kill(int place);

    /// Lets each finish its transaction and end.
    void stop();

    /// All that their logs hold.
    std::vector<Attempt> attempts() const;

    /// What they printed, and the deaths that nobody caused. Complete after `stop`.
    const std::vector<std::string>& errors() const noexcept { return errors_; }

    /// Where their logs are.
    std::string folder() const { return folder_.path(); }

private:
    void start(std::optional<holdfast::testing::ChildProcess>& process);
    void collect(holdfast::testing::ChildProcess& process, int expected_exit);

    ClientOptions options_;
    holdfast::testing::TemporaryFolder folder_;
    std::array<std::optional<holdfast::testing::ChildProcess>, count> processes_;
    std::vector<std::string> errors_;
};

/// The other end: runs a client if `arguments` are those that `Clients` starts one with.
bool run_as_client(const std::vector<std::string>& arguments);

}  // namespace stress
