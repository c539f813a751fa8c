#pragma once

#include <string_view>

namespace holdfast::detail {

// A lane is a hash of tenant, topic and key. A relay claims lanes, by one row for a whole batch, so a message that is
// delivered at the first try is never updated. One that fails is held, and so is each later one of its lane when a
// relay first meets it: the search for fresh messages never passes it again. The first held message of a lane always
// has a retry_at. Relays take turns to claim and to settle, by one advisory lock.
inline constexpr std::string_view outbox_schema = R"sql(
CREATE TABLE holdfast.outbox (
    position     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id           uuid NOT NULL DEFAULT gen_random_uuid(),
    lane         bigint NOT NULL,
    published_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    held         boolean NOT NULL DEFAULT false,
    failures     integer NOT NULL DEFAULT 0,
    retry_at     timestamptz,
    error        text,
    tenant       text COLLATE "C" NOT NULL,
    topic        text NOT NULL,
    key          text NOT NULL,
    payload      text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000);
CREATE INDEX outbox_fresh ON holdfast.outbox (position) WHERE NOT held;
CREATE INDEX outbox_fresh_by_tenant ON holdfast.outbox (tenant, position) WHERE NOT held;
CREATE INDEX outbox_held ON holdfast.outbox (lane, position) WHERE held;
CREATE INDEX outbox_retries ON holdfast.outbox (retry_at) WHERE retry_at IS NOT NULL;

CREATE TABLE holdfast.outbox_claims (
    id         text COLLATE "C" PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    lanes      bigint[] NOT NULL,
    positions  bigint[] NOT NULL
);
ALTER TABLE holdfast.outbox_claims ALTER lanes SET STORAGE EXTERNAL, ALTER positions SET STORAGE EXTERNAL;
SELECT holdfast.grant_as_on_receipts('holdfast.outbox'), holdfast.grant_as_on_receipts('holdfast.outbox_claims');

-- With a range in place of an equality, only outbox_held has the order, whatever the statistics say.
CREATE FUNCTION holdfast.held_messages(of_lane bigint, most integer) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT position FROM holdfast.outbox WHERE held AND lane BETWEEN of_lane AND of_lane
    ORDER BY lane, position LIMIT most
$$;

-- Returns whether it found anything to do.
CREATE FUNCTION holdfast.claim_messages(claim text, only_tenant text, most integer, lease interval) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    busy bigint[];
    any_held boolean;
    retried bigint[];
    retried_lanes bigint[];
    fresh bigint[];
    fresh_lanes bigint[];
    behind bigint[];
BEGIN
    PERFORM pg_advisory_xact_lock(x'48464f42'::integer, -1);
    DELETE FROM holdfast.outbox_claims WHERE expires_at <= clock_timestamp() OR id = claim;
    busy := ARRAY(SELECT unnest(lanes) FROM holdfast.outbox_claims);
    any_held := (SELECT lane FROM holdfast.outbox WHERE held ORDER BY lane, position LIMIT 1) IS NOT NULL;

    -- A message that has failed is tried alone. Half of the batch is left for fresh ones.
    SELECT coalesce(array_agg(position), '{}'), array_agg(DISTINCT lane) INTO retried, retried_lanes FROM (
        SELECT next.position, due.lane FROM (
            SELECT lane, failures FROM holdfast.outbox
            WHERE retry_at <= now() AND (only_tenant IS NULL OR tenant = only_tenant) AND lane <> ALL (busy)
            ORDER BY retry_at LIMIT most) due,
            holdfast.held_messages(due.lane, CASE WHEN due.failures > 0 THEN 1 ELSE most END) next (position)
        LIMIT (most + 1) / 2) taken;

    -- The inner limit bounds the search past lanes that other relays have.
    SELECT array_agg(position) FILTER (WHERE head IS NULL), array_agg(DISTINCT lane) FILTER (WHERE head IS NULL),
           array_agg(position) FILTER (WHERE head IS NOT NULL) INTO fresh, fresh_lanes, behind FROM (
        SELECT position, lane, CASE WHEN any_held THEN (SELECT h FROM holdfast.held_messages(oldest.lane, 1) h) END AS head FROM (
            SELECT position, lane FROM holdfast.outbox WHERE NOT held AND (only_tenant IS NULL OR tenant = only_tenant)
            ORDER BY position LIMIT 50000) oldest
        WHERE lane NOT IN (SELECT unnest(busy)) LIMIT most - cardinality(retried)) met;
    IF behind IS NOT NULL THEN
        UPDATE holdfast.outbox SET held = true WHERE position = ANY (behind);
    END IF;

    IF cardinality(retried || fresh) = 0 THEN
        RETURN behind IS NOT NULL;
    END IF;
    INSERT INTO holdfast.outbox_claims
    VALUES (claim, clock_timestamp() + lease, retried_lanes || fresh_lanes, retried || fresh);
    RETURN true;
END $$;

-- The first of a claim's messages, up to about 16 MiB.
CREATE FUNCTION holdfast.claimed_messages(claim text) RETURNS SETOF holdfast.outbox
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    wanted bigint[] := (SELECT positions FROM holdfast.outbox_claims WHERE id = claim);
    bytes bigint := 0;
    message holdfast.outbox;
BEGIN
    FOR message IN SELECT * FROM holdfast.outbox WHERE position = ANY (wanted) ORDER BY position LOOP
        RETURN NEXT message;
        bytes := bytes + octet_length(message.payload);
        EXIT WHEN bytes > 16777216;
    END LOOP;
END $$;

-- A NULL pause parks the message. Failures count only while the claim stands, since another relay may be past them.
CREATE FUNCTION holdfast.settle_messages(claim text, done bigint[], failed bigint[], errors text[], pauses bigint[])
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    moved_up bigint[];
BEGIN
    PERFORM pg_advisory_xact_lock(x'48464f42'::integer, -1);
    DELETE FROM holdfast.outbox_claims WHERE id = claim;
    IF FOUND AND cardinality(failed) > 0 THEN
        UPDATE holdfast.outbox m SET held = true, failures = m.failures + 1, error = f.error,
            retry_at = coalesce(clock_timestamp() + f.pause * interval '1 millisecond', 'infinity')
        FROM unnest(failed, errors, pauses) f (position, error, pause)
        WHERE m.position = ANY (failed) AND m.position = f.position;
    END IF;
    WITH gone AS (DELETE FROM holdfast.outbox WHERE position = ANY (done) RETURNING lane, held)
    SELECT array_agg(DISTINCT lane) INTO moved_up FROM gone WHERE held;
    IF moved_up IS NOT NULL THEN
        moved_up := ARRAY(SELECT head FROM unnest(moved_up) lane, holdfast.held_messages(lane, 1) head);
        UPDATE holdfast.outbox SET retry_at = coalesce(retry_at, now()) WHERE position = ANY (moved_up);
    END IF;
END $$;
)sql";

}  // namespace holdfast::detail
