#pragma once

// All the SQL on holdfast.drafts. A transaction's own draft is the revision that it resumed, or any that it wrote.

#include "tracking/work.hpp"

#include <holdfast/unitofwork/drafts.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::detail::drafts {

struct StoredDraft {
    std::string revision;
    int format;
    std::string_view content;  ///< It points into the result.
    bool damaged;
    std::vector<std::string> drafted_by;
};

/// Aborts the batch if another revision than the work's own is stored, or if the one it resumed is gone.
Statement write(const Work& work, const std::string& title, int format, std::string content,
                std::chrono::seconds lifetime);

/// The revision that such a statement stores.
std::string revision_written_by(const Statement& write);

/// Aborts the batch unless the user has this draft. The first result is for `read`.
std::vector<Statement> open(const Work& work);
std::optional<StoredDraft> read(const Result& result);

/// These abort the batch like `write`. The first deletes the draft.
Statement consume(const Work& work);
Statement expect_own(const Work& work);

/// The client's form of that check, on the first column of `select_revision`. The second tells whether the draft is
/// another user's by now.
Statement select_revision(const Work& work);
bool is_own(const Work& work, const std::optional<std::string>& stored_revision);

Statement delete_own(const Work& work);

/// Refuses if a revision is stored that is not this work's own.
Statement refuse_others(const Work& work);

/// Aborts the batch if a revision is stored other than `revision`, which may be none.
Statement refuse_other_than(const std::string& id, const std::optional<std::string>& revision);

struct Handover {
    std::string id;
    std::string from;
    std::string to;
    std::optional<std::string> tenant;
    std::optional<std::string> expected;
    std::string revision;  ///< The new one. With it, the statements can be sent again.
};

/// The first aborts the batch if there is no such draft, and the second if it has another revision than is expected.
std::vector<Statement> hand_over(const Handover& handover);

Statement select_all(const std::optional<std::string>& user, const std::optional<std::string>& tenant);
std::vector<Draft> read_all(const Result& result);
Statement select_owner(const std::string& id, const std::optional<std::string>& tenant);
Statement delete_any(const std::string& id);
Statement sweep();

}  // namespace holdfast::detail::drafts
