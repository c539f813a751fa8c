#pragma once

#include <string_view>

namespace holdfast::detail::locks {

/// Turns, queues and cycles.
inline constexpr std::string_view waiting_step = R"sql(
-- Whoever inserts a key waits for the transaction that inserted it first, even if that has deleted it again.
-- So this is a row lock for each name, until the transaction ends, that leaves no row and needs no shared memory.
CREATE FUNCTION holdfast.take_turns(names text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO holdfast.lock_turns SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1;
    DELETE FROM holdfast.lock_turns WHERE name = ANY (names);
END $$;

-- The owners that wait for `me`, directly or through others: for held locks and, if asked, for places in queues.
CREATE FUNCTION holdfast.owners_behind(me text, in_queues boolean) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE behind (owner, is_start) AS (
            SELECT me COLLATE "C", true
            UNION
            SELECT w.owner, false FROM behind b, holdfast.lock_waiters w
            WHERE w.owner <> b.owner AND w.alive_until > clock_timestamp() AND (
                EXISTS (SELECT FROM holdfast.locks l
                        WHERE l.resource = w.resource AND l.owner = b.owner AND 'exclusive' IN (l.mode, w.mode)
                            AND l.expires_at > clock_timestamp())
                OR in_queues AND EXISTS (
                        SELECT FROM holdfast.lock_waiters e
                        WHERE e.resource = w.resource AND e.owner = b.owner AND 'exclusive' IN (e.mode, w.mode)
                            AND e.since < w.since AND e.alive_until > clock_timestamp())))
        SELECT owner FROM behind WHERE NOT is_start);
END $$;

CREATE FUNCTION holdfast.waiting_since(me text, names text[], my_wait text) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(
        (SELECT min(since) FROM holdfast.lock_waiters
         WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait),
        clock_timestamp());
END $$;

-- What stands in the way of a request: other owners' locks, and waiters that came first.
CREATE FUNCTION holdfast.lock_obstacles(me text, names text[], modes text[], my_wait text, even_lapsed boolean)
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    my_place timestamptz;
    behind_me text[] := '{}';
BEGIN
    RETURN QUERY
        SELECT l.* FROM unnest(names, modes) want (resource, mode), LATERAL (
            SELECT resource, mode, owner, user_name, taken_at, expires_at, token, text 'holder' FROM holdfast.locks
            WHERE resource = want.resource AND owner <> me AND 'exclusive' IN (mode, want.mode)
                AND (even_lapsed OR expires_at > clock_timestamp())
            OFFSET 0) l;

    IF NOT EXISTS (SELECT FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner <> me) THEN
        RETURN;
    END IF;
    my_place := holdfast.waiting_since(me, names, my_wait);
    -- Queueing behind someone who waits for this owner's locks would be a deadlock made by the queue alone.
    IF EXISTS (SELECT FROM holdfast.locks WHERE owner COLLATE "POSIX" = me) THEN
        behind_me := holdfast.owners_behind(me, true);
    END IF;
    RETURN QUERY
        SELECT w.* FROM unnest(names, modes) want (resource, mode), LATERAL (
            SELECT resource, mode, owner, user_name, since, NULL::timestamptz, NULL::bigint, text 'waiter'
            FROM holdfast.lock_waiters
            WHERE resource = want.resource AND owner <> me AND 'exclusive' IN (mode, want.mode)
                AND since < my_place AND alive_until > clock_timestamp() AND owner <> ALL (behind_me)
                AND NOT holdfast.holds_lock(me, want.resource, want.mode)
            OFFSET 0) w;
END $$;

CREATE FUNCTION holdfast.stop_waiting(me text, names text[], my_wait text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait;
END $$;

-- One poll. A waiter joins the queue of each resource that it finds taken, and stays there until its wait ends.
CREATE FUNCTION holdfast.keep_waiting(me text, my_user text, names text[], modes text[], my_wait text, detect boolean)
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    my_place timestamptz := holdfast.waiting_since(me, names, my_wait);
    obstacles holdfast.lock_finding[] := ARRAY(SELECT holdfast.lock_obstacles(me, names, modes, my_wait, false));
BEGIN
    RETURN QUERY SELECT * FROM unnest(obstacles);

    UPDATE holdfast.lock_waiters SET alive_until = clock_timestamp() + interval '2 seconds'
    WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait
        AND alive_until < clock_timestamp() + interval '1.5 seconds';
    INSERT INTO holdfast.lock_waiters
    SELECT resource, mode, me, my_user, my_place, clock_timestamp() + interval '2 seconds', my_wait
    FROM (SELECT resource, min(mode) AS mode FROM (
              SELECT * FROM unnest(names, modes) UNION ALL SELECT resource, NULL FROM unnest(obstacles)
          ) wanted_or_taken (resource, mode) GROUP BY resource HAVING count(*) > 1) wanted_and_taken
    ON CONFLICT DO NOTHING;

    IF detect AND me = ANY (holdfast.owners_behind(me, false)) THEN
        -- Of those who see one cycle, the first leaves it, and the others no longer find it when their turn comes.
        PERFORM holdfast.take_turns('{holdfast: choosing a victim}');
        IF me = ANY (holdfast.owners_behind(me, false)) THEN
            PERFORM holdfast.stop_waiting(me, names, my_wait);
            RETURN NEXT (NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'deadlock')::holdfast.lock_finding;
        END IF;
    END IF;
END $$;
)sql";

}  // namespace holdfast::detail::locks
