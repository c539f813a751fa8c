#pragma once

#include <string_view>

namespace holdfast::detail::locks {

/// The decision on a request.
inline constexpr std::string_view taking_step = R"sql(
CREATE FUNCTION holdfast.holds_lock(me text, name text, at_least text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM holdfast.locks WHERE resource = name AND owner = me AND mode IN ('exclusive', at_least)
                       AND expires_at > clock_timestamp());
END $$;

-- The place of the longest prefix that fits.
CREATE FUNCTION holdfast.lock_rank(name text, prefixes text[], OUT rank integer) LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    rank := cardinality(prefixes) + 1;
    FOR place IN 1 .. cardinality(prefixes) LOOP
        IF starts_with(name, prefixes[place]) AND length(prefixes[place]) > coalesce(length(prefixes[rank]), -1) THEN
            rank := place;
        END IF;
    END LOOP;
END $$;

-- If the request breaks a rule of the policy: the lock that is asked for too late, then the one that is held.
CREATE FUNCTION holdfast.broken_lock_rule(me text, names text[], modes text[], all_at_start boolean, prefixes text[])
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
DECLARE
    first_new holdfast.lock_finding;
    first_rank integer;
    later_held holdfast.lock_finding;
BEGIN
    SELECT resource INTO first_new.resource FROM unnest(names, modes) want (resource, mode)
    WHERE NOT holdfast.holds_lock(me, resource, mode)
    ORDER BY holdfast.lock_rank(resource, prefixes), octet_length(resource), resource COLLATE "C" LIMIT 1;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    first_rank := holdfast.lock_rank(first_new.resource, prefixes);
    SELECT resource INTO later_held.resource FROM holdfast.locks
    WHERE owner COLLATE "POSIX" = me AND expires_at > clock_timestamp() AND (all_at_start OR
        (holdfast.lock_rank(resource, prefixes), octet_length(resource), resource)
        > (first_rank, octet_length(first_new.resource), first_new.resource))
    LIMIT 1;
    IF FOUND THEN
        first_new.kind := 'too_late';
        later_held.kind := 'too_late';
        RETURN NEXT first_new;
        RETURN NEXT later_held;
    END IF;
END $$;

-- Answers with the locks granted or with the reasons why not. The setting tells the next statement which it was.
CREATE FUNCTION holdfast.take_locks(me text, my_user text, names text[], modes text[], milliseconds bigint[],
                                    my_wait text, all_at_start boolean, prefixes text[])
RETURNS SETOF holdfast.lock_finding LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('holdfast.locks_granted', 'no', true);
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        RETURN NEXT (NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'old_snapshot')::holdfast.lock_finding;
        RETURN;
    END IF;

    IF all_at_start OR cardinality(prefixes) > 0 THEN
        PERFORM holdfast.take_turns(names || ('holdfast: owner ' || me));
        RETURN QUERY SELECT * FROM holdfast.broken_lock_rule(me, names, modes, all_at_start, prefixes);
        IF FOUND THEN
            RETURN;
        END IF;
    ELSE
        PERFORM holdfast.take_turns(names);
    END IF;

    -- All waiting happens here, before the clock is read for the new leases.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND (owner = me OR expires_at <= clock_timestamp())
    FOR NO KEY UPDATE;
    IF FOUND THEN
        DELETE FROM holdfast.locks WHERE resource = ANY (names) AND expires_at <= clock_timestamp();
    END IF;

    -- A lock that has lapsed only since then still counts: its renewal may be under way.
    RETURN QUERY SELECT * FROM holdfast.lock_obstacles(me, names, modes, my_wait, true);
    IF FOUND THEN
        RETURN;
    END IF;

    IF my_wait IS NOT NULL THEN
        PERFORM holdfast.stop_waiting(me, names, my_wait);
    END IF;
    DELETE FROM holdfast.lock_breaks WHERE resource = ANY (names) AND owner = me;
    RETURN QUERY
        INSERT INTO holdfast.locks AS held (resource, mode, owner, user_name, taken_at, expires_at, lease)
        SELECT resource, mode, me, my_user, granted_at,
               granted_at + duration * interval '1 millisecond', duration * interval '1 millisecond'
        FROM unnest(names, modes, milliseconds) want (resource, mode, duration), clock_timestamp() granted_at
        ON CONFLICT (resource, owner) DO UPDATE SET
            expires_at = greatest(held.expires_at, excluded.expires_at),
            lease = greatest(held.lease, excluded.lease),
            mode = CASE WHEN held.mode IN ('exclusive', excluded.mode) THEN held.mode ELSE excluded.mode END,
            token = CASE WHEN held.mode IN ('exclusive', excluded.mode) THEN held.token ELSE excluded.token END
        RETURNING resource, mode, owner, user_name, taken_at, expires_at, token, text 'granted';
    PERFORM set_config('holdfast.locks_granted', 'yes', true);
END $$;
)sql";

}  // namespace holdfast::detail::locks
