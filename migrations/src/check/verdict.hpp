#pragma once

#include "check/draft_uses.hpp"
#include "check/rehearsal.hpp"

namespace holdfast::detail {

/// What a live application would make of a rehearsed statement. The tables' sizes are left empty.
CheckedStatement judge(const Rehearsed& rehearsed, DraftUses& drafts);

}  // namespace holdfast::detail
