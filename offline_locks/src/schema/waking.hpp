#pragma once

#include <string_view>

namespace holdfast::detail::locks {

/// Tells the first in a queue when the way may be clear. Commits that notify take turns, so none does so for nobody.
/// As triggers, these also serve when the holder is a process that knows nothing of them.
inline constexpr std::string_view waking_step = R"sql(
CREATE FUNCTION holdfast.wake_first(name text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('holdfast_' || left(wait_id, 16), wait_id) FROM (
        SELECT wait_id FROM holdfast.lock_waiters WHERE resource = name AND alive_until > clock_timestamp()
        ORDER BY since LIMIT 1) first
    WHERE NOT EXISTS (SELECT FROM holdfast.locks WHERE resource = name AND mode = 'exclusive');
END $$;

CREATE FUNCTION holdfast.wake_after_release() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    PERFORM holdfast.wake_first(resource) FROM gone
    WHERE EXISTS (SELECT FROM holdfast.lock_waiters WHERE resource = gone.resource OFFSET 0);
    RETURN NULL;
END $$;
CREATE TRIGGER wake AFTER DELETE ON holdfast.locks REFERENCING OLD TABLE AS gone
EXECUTE FUNCTION holdfast.wake_after_release();

-- At the commit, when it is known whether the waiter left with the lock.
CREATE FUNCTION holdfast.wake_after_leaving() RETURNS trigger LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    PERFORM holdfast.wake_first(OLD.resource);
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER wake AFTER DELETE ON holdfast.lock_waiters INITIALLY DEFERRED FOR EACH ROW
EXECUTE FUNCTION holdfast.wake_after_leaving();
)sql";

}  // namespace holdfast::detail::locks
