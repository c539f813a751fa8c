#pragma once

#include <sys/types.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace order_entry::tour {

/// A clerk who is a process. The constructor forks, and both processes then go through the rest of the scope: the clerk
/// runs only their own turns, and the narrator waits for each. So a scene reads from top to bottom, yet each clerk has
/// a separate copy of its variables, and shares nothing with the others but the database.
class Clerk {
public:
    explicit Clerk(std::string name);
    Clerk(const Clerk&) = delete;
    Clerk& operator=(const Clerk&) = delete;
    ~Clerk();

    /// The name for Holdfast, which keeps the tour's drafts and locks apart from anyone else's.
    std::string user() const { return name_ + " (tour)"; }

    /// Runs `action` in the clerk's process and prints what it returns. In the narrator's, throws if `action` did.
    void turn(const std::function<std::string()>& action) const;

    /// SIGKILL.
    void kill() const;

private:
    std::string name_;
    pid_t process_ = -1;  ///< 0 in the clerk's own process.
    int socket_ = -1;
};

/// Runs `action` in the narrator's process, and prints what it returns.
void narrate(const std::function<std::string()>& action);

/// Throws unless the outcome is the one that the narration claims.
void expect(bool holds, const std::string& outcome);

/// The error that `action` has to throw.
template <class Error>
Error expect_error(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    throw std::logic_error{"Something that should have been refused went through."};
}

}  // namespace order_entry::tour
