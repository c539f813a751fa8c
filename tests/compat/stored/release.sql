-- Stored by Holdfast d336ef4, and dumped by write.sh. Do not edit.
-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA holdfast;
CREATE TYPE holdfast.lock_finding AS (
	resource text,
	mode text,
	owner text,
	user_name text,
	taken_at timestamp with time zone,
	expires_at timestamp with time zone,
	token bigint,
	kind text
);
CREATE TYPE public.mood AS ENUM (
    'glad',
    'sad'
);
CREATE FUNCTION holdfast.broken_lock_rule(me text, names text[], modes text[], all_at_start boolean, prefixes text[]) RETURNS SETOF holdfast.lock_finding
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION holdfast.consume_locks(me text, names text[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    mine text[] := holdfast.resources_of(me);
BEGIN
    WITH gone AS (
        DELETE FROM holdfast.locks WHERE resource = ANY (mine) AND owner = me
        RETURNING resource, expires_at > clock_timestamp() AS live)
    SELECT ARRAY(SELECT unnest(names) EXCEPT SELECT resource FROM gone WHERE live) INTO names;
    IF cardinality(names) > 0 THEN
        PERFORM holdfast.refuse();
    END IF;
END $$;
CREATE FUNCTION holdfast.first_sight(parent text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
DECLARE
    seen text := coalesce(current_setting('holdfast.seen', true), '');
    mark text := encode(sha256(convert_to(parent, 'UTF8')), 'base64');
BEGIN
    IF strpos(seen, mark) > 0 THEN
        RETURN false;
    END IF;
    PERFORM set_config('holdfast.seen', left(mark || seen, 4096), true);
    RETURN true;
END $$;
CREATE PROCEDURE holdfast.guard(IN relation regclass, IN root regclass, IN counters text[], IN versioned boolean, IN body text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF root IN (SELECT holdfast.tables_under(root)) THEN
        CALL holdfast.guard_table(relation, root, counters, versioned, body);
    END IF;
END $$;
CREATE FUNCTION holdfast.guard_0335ff4cd05882f6b16ca5a9() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'contracts'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "contracts" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"contracts"', NULL);
        RETURN NULL;
    END IF;
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW."version" > OLD."version") IS NOT TRUE THEN
            NEW."version" := holdfast.next_version(OLD."version");
        END IF;
        RETURN NEW;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"contracts"', holdfast.key_part(root."id"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_1e3a1336db41a20095a6b0fc() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'payments'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "payments" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"payments"', NULL);
        RETURN NULL;
    END IF;
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW."changed_at" > OLD."changed_at") IS NOT TRUE THEN
            NEW."changed_at" := holdfast.next_version(OLD."changed_at");
        END IF;
        RETURN NEW;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"payments"', ARRAY[holdfast.key_part(root."year"), holdfast.key_part(root."code")]::text);
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_5b9e4580eb48bf47154572fe() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'orders'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        PERFORM set_config('holdfast.seen', '', true);
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "orders" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"orders"', NULL);
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") IN (SELECT t0."id" FROM "orders" t0 JOIN "order_tags" t1 ON (t0."id") = (t1."order_id"));
        RETURN NULL;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        CONTINUE WHEN NOT holdfast.first_sight(ROW(TG_RELID, written."order_id")::text);
        held := NULL;
        LOOP
            SELECT t0."id" INTO root FROM "orders" t0 WHERE (t0."id") = (written."order_id");
            EXIT WHEN NOT FOUND OR root::text = held;
            held := root::text;
            PERFORM FROM "orders" t0 WHERE (t0."id") = (root."id") FOR NO KEY UPDATE;
        END LOOP;
        CONTINUE WHEN NOT FOUND;
        PERFORM holdfast.require_unlocked('"orders"', holdfast.key_part(root."id"));
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") = (root."id");
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_6ee761b946ffec1986f3a1cd() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'amendments'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "amendments" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"amendments"', NULL);
        PERFORM FROM "contracts" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"contracts"', NULL);
        RETURN NULL;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        SELECT holdfast.key_part(o."id") INTO held FROM "contracts" o WHERE (o."id") = (root."contract_id") FOR NO KEY UPDATE;
        IF FOUND THEN
            PERFORM holdfast.require_unlocked('"contracts"', held);
        ELSE
            PERFORM holdfast.require_unlocked('"amendments"', holdfast.key_part(root."id"));
        END IF;
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_9db4379bbd10b06ac39e6c4a() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'orders'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        PERFORM set_config('holdfast.seen', '', true);
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "orders" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"orders"', NULL);
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") IN (SELECT t0."id" FROM "orders" t0 JOIN "shippings" t1 ON (t0."id") = (t1."order_id"));
        RETURN NULL;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        CONTINUE WHEN NOT holdfast.first_sight(ROW(TG_RELID, written."order_id")::text);
        held := NULL;
        LOOP
            SELECT t0."id" INTO root FROM "orders" t0 WHERE (t0."id") = (written."order_id");
            EXIT WHEN NOT FOUND OR root::text = held;
            held := root::text;
            PERFORM FROM "orders" t0 WHERE (t0."id") = (root."id") FOR NO KEY UPDATE;
        END LOOP;
        CONTINUE WHEN NOT FOUND;
        PERFORM holdfast.require_unlocked('"orders"', holdfast.key_part(root."id"));
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") = (root."id");
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_b2852c9ff2f8f54c572abd00() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'orders'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "orders" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"orders"', NULL);
        RETURN NULL;
    END IF;
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW."version" > OLD."version") IS NOT TRUE THEN
            NEW."version" := holdfast.next_version(OLD."version");
        END IF;
        RETURN NEW;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"orders"', holdfast.key_part(root."id"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_bf147bed12d72877f21bd250() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'currencies'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 'f' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM holdfast.require_new('"currencies"', NULL);
        RETURN NULL;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        PERFORM holdfast.require_new('"currencies"', OLD.xmin);
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"currencies"', holdfast.key_part(root."code"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_cfb267950e0221ab8bfc4f0e() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'products'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        written.stock := OLD.stock;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "public"."products" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"public"."products"', NULL);
        RETURN NULL;
    END IF;
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW."version" > OLD."version") IS NOT TRUE THEN
            NEW."version" := holdfast.next_version(OLD."version");
        END IF;
        RETURN NEW;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"public"."products"', holdfast.key_part(root."code"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_dfb56e0ba4df7250784263e1() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'customers'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "customers" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"customers"', NULL);
        RETURN NULL;
    END IF;
    IF TG_WHEN = 'BEFORE' THEN
        IF (NEW."version" > OLD."version") IS NOT TRUE THEN
            NEW."version" := holdfast.next_version(OLD."version");
        END IF;
        RETURN NEW;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"customers"', holdfast.key_part(root."id"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_e37b0b1aff46b7c0071b2501() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'specimens'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "specimens" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"specimens"', NULL);
        RETURN NULL;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        root := written;
        PERFORM holdfast.require_unlocked('"specimens"', holdfast.key_part(root."id"));
    END LOOP;
    RETURN NEW;
END$$;
CREATE FUNCTION holdfast.guard_ee252aa802f5226346b3a2ff() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, 'orders'::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN
        PERFORM set_config('holdfast.seen', '', true);
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND 't' THEN
        written := NEW;
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM FROM "orders" FOR NO KEY UPDATE;
        PERFORM holdfast.require_unlocked('"orders"', NULL);
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") IN (SELECT t0."id" FROM "orders" t0 JOIN "order_lines" t1 ON (t0."id") = (t1."order_id"));
        RETURN NULL;
    END IF;
    FOR side IN 1 .. 2 LOOP
        CONTINUE WHEN TG_OP = (ARRAY['INSERT', 'DELETE'])[side];
        IF side = 1 THEN written := OLD; ELSE written := NEW; END IF;
        CONTINUE WHEN NOT holdfast.first_sight(ROW(TG_RELID, written."order_id")::text);
        held := NULL;
        LOOP
            SELECT t0."id" INTO root FROM "orders" t0 WHERE (t0."id") = (written."order_id");
            EXIT WHEN NOT FOUND OR root::text = held;
            held := root::text;
            PERFORM FROM "orders" t0 WHERE (t0."id") = (root."id") FOR NO KEY UPDATE;
        END LOOP;
        CONTINUE WHEN NOT FOUND;
        PERFORM holdfast.require_unlocked('"orders"', holdfast.key_part(root."id"));
        UPDATE "orders" t0 SET "version" = holdfast.next_version(t0."version") WHERE (t0."id") = (root."id");
    END LOOP;
    RETURN NEW;
END$$;
CREATE PROCEDURE holdfast.guard_sources(IN relation regclass)
    LANGUAGE plpgsql
    AS $$
DECLARE
    source regclass;
BEGIN
    FOR source IN SELECT * FROM holdfast.tables_under(relation) t WHERE NOT EXISTS (SELECT FROM holdfast.guards_on(t))
    LOOP
        CALL holdfast.guard_table(source, source, NULL, false, '');
    END LOOP;
END $$;
CREATE PROCEDURE holdfast.guard_table(IN relation regclass, IN root regclass, IN counters text[], IN versioned boolean, IN body text)
    LANGUAGE plpgsql
    SET client_min_messages TO 'warning'
    AS $_$
DECLARE
    guard text := format('holdfast.%I()', 'guard_' || left(encode(
        sha256(convert_to(holdfast.qualified_name(relation), 'UTF8')), 'hex'), 24));
    call text := format($when$WHEN (current_setting('holdfast.writing', true) IS DISTINCT FROM 'on'
                              OR pg_trigger_depth() > 0) EXECUTE FUNCTION %s$when$, guard);
    part regclass;
BEGIN
    CALL holdfast.unguard(relation);
    EXECUTE format('DROP FUNCTION IF EXISTS %s CASCADE', guard); -- left by an earlier table of this name
    EXECUTE format('CREATE FUNCTION %s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = %s AS %L', guard,
        (SELECT string_agg(quote_ident(s), ', ') FROM unnest(current_schemas(false) || 'pg_temp'::name) s),
        format($function$
#variable_conflict use_variable
DECLARE
    written record;
    root record;
    held text;
BEGIN
    -- Again for each row: a partition that is newer than the guard has only the row triggers.
    PERFORM pg_advisory_xact_lock_shared(1212565332, %L::regclass::oid::int4);
    IF TG_LEVEL = 'STATEMENT' AND TG_OP <> 'TRUNCATE' THEN%s
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' AND %L THEN
        written := NEW;%s
        IF written *= OLD THEN
            RETURN NEW;
        END IF;
    END IF;%s
    RETURN NEW;
END$function$,
            root,
            CASE WHEN relation <> root THEN E'\n        PERFORM set_config(''holdfast.seen'', '''', true);' END,
            counters IS NOT NULL,
            (SELECT string_agg(format(E'\n        written.%1$I := OLD.%1$I;', attname), '') FROM pg_attribute
             WHERE attrelid = relation AND NOT attisdropped AND (attgenerated <> '' OR attname = ANY (counters))),
            body));
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', guard);

    FOR part IN SELECT relation UNION SELECT relid FROM pg_partition_tree(relation) LOOP
        EXECUTE format('CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s %s',
                       part, call);
    END LOOP;
    EXECUTE format('CREATE TRIGGER zz_holdfast_row AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW %s', relation, call);
    IF versioned THEN
        EXECUTE format('CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON %s FOR EACH ROW %s', relation, call);
    END IF;
END $_$;
CREATE FUNCTION holdfast.guards_on(relation regclass) RETURNS SETOF regprocedure
    LANGUAGE sql
    AS $$
    SELECT tgfoid::regprocedure FROM pg_trigger WHERE tgrelid = relation AND tgname = 'zz_holdfast_statement'
$$;
CREATE FUNCTION holdfast.holds_lock(me text, name text, at_least text) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM holdfast.locks WHERE resource = name AND owner = me AND mode IN ('exclusive', at_least)
                       AND expires_at > clock_timestamp());
END $$;
CREATE FUNCTION holdfast.keep_waiting(me text, my_user text, names text[], modes text[], my_wait text, detect boolean) RETURNS SETOF holdfast.lock_finding
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION holdfast.key_part(value anyelement) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    SET "DateStyle" TO 'iso'
    SET "TimeZone" TO 'utc'
    SET bytea_output TO 'hex'
    AS $$
DECLARE
    spelled text COLLATE "C" := format('%s', value);
BEGIN
    RETURN CASE pg_typeof(coalesce(value, NULL))
        WHEN 'numeric'::regtype THEN trim_scale(spelled::numeric)::text
        WHEN 'bpchar'::regtype THEN rtrim(spelled, ' ')
        ELSE spelled END;
END $$;
CREATE FUNCTION holdfast.lock_obstacles(me text, names text[], modes text[], my_wait text, even_lapsed boolean) RETURNS SETOF holdfast.lock_finding
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION holdfast.lock_rank(name text, prefixes text[], OUT rank integer) RETURNS integer
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    rank := cardinality(prefixes) + 1;
    FOR place IN 1 .. cardinality(prefixes) LOOP
        IF starts_with(name, prefixes[place]) AND length(prefixes[place]) > coalesce(length(prefixes[rank]), -1) THEN
            rank := place;
        END IF;
    END LOOP;
END $$;
CREATE FUNCTION holdfast.next_version(smallint) RETURNS smallint
    LANGUAGE sql
    AS $_$SELECT CASE WHEN $1 < 32767 THEN $1 + 1 ELSE 1 END$_$;
CREATE FUNCTION holdfast.next_version(integer) RETURNS integer
    LANGUAGE sql
    AS $_$SELECT CASE WHEN $1 < 2147483647 THEN $1 + 1 ELSE 1 END$_$;
CREATE FUNCTION holdfast.next_version(bigint) RETURNS bigint
    LANGUAGE sql
    AS $_$SELECT CASE WHEN $1 < 9223372036854775807 THEN $1 + 1 ELSE 1 END$_$;
CREATE FUNCTION holdfast.next_version(timestamp without time zone) RETURNS timestamp without time zone
    LANGUAGE sql
    AS $_$SELECT greatest(clock_timestamp() AT TIME ZONE 'UTC', $1 + interval '1 microsecond')$_$;
CREATE FUNCTION holdfast.next_version(timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql
    AS $_$SELECT greatest(clock_timestamp(), $1 + interval '1 microsecond')$_$;
CREATE FUNCTION holdfast.owners_behind(me text, in_queues boolean) RETURNS text[]
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION holdfast.qualified_name(relation regclass) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT array_to_string((pg_identify_object_as_address('pg_class'::regclass, relation, 0)).object_names, '.')
$$;
CREATE FUNCTION holdfast.refuse() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION 'a Holdfast check failed' USING ERRCODE = 'HF001';
END $$;
CREATE FUNCTION holdfast.release_locks(me text, names text[], only_token bigint, OUT released bigint) RETURNS bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    WITH gone AS (
        DELETE FROM holdfast.locks WHERE resource = ANY (names) AND owner = me AND token = coalesce(only_token, token)
        RETURNING expires_at > clock_timestamp() AS live)
    SELECT count(*) INTO released FROM gone WHERE live;
END $$;
CREATE SEQUENCE holdfast.lock_tokens
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


SET default_tablespace = '';

SET default_table_access_method = heap;
CREATE TABLE holdfast.locks (
    resource text NOT NULL COLLATE pg_catalog."C",
    mode text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL,
    taken_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    token bigint DEFAULT nextval('holdfast.lock_tokens'::regclass) NOT NULL,
    lease interval NOT NULL,
    CONSTRAINT locks_mode_check CHECK ((mode = ANY (ARRAY['shared'::text, 'exclusive'::text])))
);
CREATE FUNCTION holdfast.renew_locks(me text, names text[], only_token bigint) RETURNS SETOF holdfast.locks
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    -- An UPDATE that had to wait would have read the clock before waiting.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND owner = me FOR NO KEY UPDATE;
    RETURN QUERY
        UPDATE holdfast.locks SET expires_at = clock_timestamp() + lease
        WHERE resource = ANY (names) AND owner = me AND token = coalesce(only_token, token)
            AND expires_at > clock_timestamp()
        RETURNING *;
END $$;
CREATE FUNCTION holdfast.require_free(me text, names text[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    live boolean;
BEGIN
    -- Nearly every commit finds no lock, which this tells at less cost than an aggregate.
    PERFORM FROM holdfast.locks WHERE resource = ANY (names) AND owner <> me;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT bool_or(expires_at > clock_timestamp()) INTO live FROM holdfast.locks
    WHERE resource = ANY (names) AND owner <> me;
    -- A lock that looks lapsed may have been renewed just in time by a transaction that has yet to commit.
    IF NOT live AND current_setting('transaction_read_only') = 'off' THEN
        SELECT bool_or(expires_at > clock_timestamp()) INTO live FROM (
            SELECT expires_at FROM holdfast.locks WHERE resource = ANY (names) AND owner <> me FOR SHARE) lapsed;
    END IF;
    IF live THEN
        PERFORM holdfast.refuse();
    END IF;
END $$;
CREATE FUNCTION holdfast.require_held(me text, names text[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM holdfast.refuse() FROM holdfast.locks
    WHERE resource = ANY (names) AND owner = me AND expires_at > clock_timestamp()
    HAVING count(*) < cardinality(names);
END $$;
CREATE FUNCTION holdfast.require_new(relation regclass, writer xid) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    mine bigint := pg_current_xact_id()::text::bigint;
    later_by bigint := (writer::text::bigint - mine) & 4294967295;
BEGIN
    IF later_by < 2147483648 THEN
        IF pg_xact_status((mine + later_by)::text::xid8) = 'in progress' THEN
            RETURN;
        END IF;
    END IF;
    RAISE integrity_constraint_violation USING
        MESSAGE = format('cannot change %s: its rows are immutable', holdfast.qualified_name(relation)),
        HINT = 'Add a new row instead.';
END $$;
CREATE FUNCTION holdfast.require_unlocked(relation regclass, key text) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    prefix text := holdfast.qualified_name(relation) || '/';
    held record;
BEGIN
    IF to_regclass('holdfast.locks') IS NULL THEN
        RETURN;
    ELSIF key IS NULL THEN
        SELECT * INTO held FROM holdfast.locks WHERE starts_with(resource, prefix) AND expires_at > clock_timestamp();
    ELSE
        SELECT * INTO held FROM holdfast.locks WHERE resource = prefix || key AND expires_at > clock_timestamp();
    END IF;
    IF FOUND THEN
        RAISE lock_not_available USING
            MESSAGE = format('cannot write %s: %s holds its offline lock until %s', held.resource, held.user_name,
                             held.expires_at),
            HINT = 'Try again later, or end the lock with `holdfast locks break`.';
    END IF;
END $$;
CREATE FUNCTION holdfast.resources_of(me text) RETURNS text[]
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN ARRAY(SELECT resource FROM holdfast.locks WHERE owner COLLATE "POSIX" = me);
END $$;
CREATE FUNCTION holdfast.stop_waiting(me text, names text[], my_wait text) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    DELETE FROM holdfast.lock_waiters WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait;
END $$;
CREATE FUNCTION holdfast.sweep_locks() RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    DELETE FROM holdfast.locks WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.locks WHERE expires_at < now() LIMIT 1000 FOR UPDATE SKIP LOCKED));
    DELETE FROM holdfast.lock_breaks WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.lock_breaks WHERE broken_at < now() - interval '30 days'
        LIMIT 1000 FOR UPDATE SKIP LOCKED));
    -- A waiter that was only slow finds its place in the queue again.
    DELETE FROM holdfast.lock_waiters WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM holdfast.lock_waiters WHERE alive_until < now() - interval '1 minute'
        LIMIT 1000 FOR UPDATE SKIP LOCKED));
END $$;
CREATE FUNCTION holdfast.tables_under(relation regclass) RETURNS SETOF regclass
    LANGUAGE sql
    AS $$
    WITH RECURSIVE under AS (
        SELECT relation::oid AS oid
        UNION
        SELECT d.refobjid FROM under u JOIN pg_class v ON v.oid = u.oid AND v.relkind = 'v'
        JOIN pg_rewrite w ON w.ev_class = u.oid
        JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid AND d.refclassid = 'pg_class'::regclass)
    SELECT oid::regclass FROM under JOIN pg_class USING (oid) WHERE relkind IN ('r', 'p')
$$;
CREATE FUNCTION holdfast.take_locks(me text, my_user text, names text[], modes text[], milliseconds bigint[], my_wait text, all_at_start boolean, prefixes text[]) RETURNS SETOF holdfast.lock_finding
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION holdfast.take_turns(names text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO holdfast.lock_turns SELECT DISTINCT name COLLATE "C" FROM unnest(names) name ORDER BY 1;
    DELETE FROM holdfast.lock_turns WHERE name = ANY (names);
END $$;
CREATE PROCEDURE holdfast.unguard(IN relation regclass)
    LANGUAGE plpgsql
    SET client_min_messages TO 'warning'
    AS $$
DECLARE
    guard regprocedure;
BEGIN
    FOR guard IN SELECT DISTINCT holdfast.guards_on(t) FROM holdfast.tables_under(relation) t LOOP
        EXECUTE format('DROP FUNCTION %s CASCADE', guard);
    END LOOP;
END $$;
CREATE FUNCTION holdfast.waiting_since(me text, names text[], my_wait text) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN coalesce(
        (SELECT min(since) FROM holdfast.lock_waiters
         WHERE resource = ANY (names) AND owner = me AND wait_id = my_wait),
        clock_timestamp());
END $$;
CREATE TABLE holdfast.drafts (
    id text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL,
    revision text NOT NULL,
    format integer NOT NULL,
    content text NOT NULL,
    checksum text NOT NULL,
    suspended_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE holdfast.lock_breaks (
    resource text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    broken_by text NOT NULL,
    broken_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE UNLOGGED TABLE holdfast.lock_turns (
    name text NOT NULL COLLATE pg_catalog."C"
)
WITH (vacuum_truncate='false');
CREATE UNLOGGED TABLE holdfast.lock_waiters (
    resource text NOT NULL COLLATE pg_catalog."C",
    mode text NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    user_name text NOT NULL,
    since timestamp with time zone NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    wait_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE holdfast.migrations (
    version text NOT NULL,
    name text NOT NULL,
    checksum text NOT NULL,
    progress text NOT NULL,
    "position" bigint NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    applied_by text DEFAULT SESSION_USER NOT NULL,
    duration_ms bigint,
    CONSTRAINT migrations_progress_check CHECK ((progress = ANY (ARRAY['applying'::text, 'applied'::text, 'reverting'::text])))
);
CREATE TABLE holdfast.migrations_other (
    version text NOT NULL,
    name text NOT NULL,
    checksum text NOT NULL,
    progress text NOT NULL,
    "position" bigint NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    applied_by text DEFAULT SESSION_USER NOT NULL,
    duration_ms bigint,
    CONSTRAINT migrations_progress_check CHECK ((progress = ANY (ARRAY['applying'::text, 'applied'::text, 'reverting'::text])))
);
CREATE TABLE holdfast.numbers (
    series text NOT NULL COLLATE pg_catalog."C",
    last bigint NOT NULL
);
CREATE TABLE holdfast.receipts (
    id text NOT NULL COLLATE pg_catalog."C",
    attempt text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    user_name text NOT NULL,
    digest text,
    written text NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE holdfast.schema_steps (
    library text NOT NULL,
    version integer NOT NULL,
    breaking boolean DEFAULT false NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE public.amendments (
    id bigint NOT NULL,
    contract_id bigint NOT NULL,
    wording text NOT NULL
);
CREATE TABLE public.contracts (
    id bigint NOT NULL,
    terms text NOT NULL,
    version integer DEFAULT 1 NOT NULL
);
CREATE TABLE public.currencies (
    code text NOT NULL
);
CREATE TABLE public.customers (
    id bigint NOT NULL,
    name text NOT NULL,
    city text NOT NULL,
    billing_city text,
    grade text DEFAULT 'new'::text,
    fax text DEFAULT ''::text NOT NULL,
    version integer DEFAULT 1 NOT NULL
);
CREATE SEQUENCE public.customers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.customers_id_seq OWNED BY public.customers.id;
CREATE TABLE public.notes (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.order_lines (
    id bigint NOT NULL,
    order_id bigint NOT NULL,
    item text NOT NULL,
    quantity integer NOT NULL,
    place integer NOT NULL
);
CREATE SEQUENCE public.order_lines_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.order_lines_id_seq OWNED BY public.order_lines.id;
CREATE VIEW public.order_sizes AS
 SELECT order_lines.order_id AS id,
    sum(order_lines.quantity) AS items
   FROM public.order_lines
  GROUP BY order_lines.order_id;
CREATE TABLE public.order_tags (
    order_id bigint NOT NULL,
    tag text NOT NULL
);
CREATE TABLE public.orders (
    id bigint NOT NULL,
    customer_id bigint NOT NULL,
    note text NOT NULL,
    number integer,
    version integer DEFAULT 1 NOT NULL,
    created_by text,
    created_at timestamp with time zone,
    modified_by text,
    modified_at timestamp with time zone
);
ALTER TABLE public.orders ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.orders_id_seq
    START WITH 100
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.outbox (
    topic text,
    detail text
);
CREATE TABLE public.payments (
    year integer NOT NULL,
    code text NOT NULL,
    means text NOT NULL,
    digits text,
    till text,
    changed_at timestamp with time zone DEFAULT '2026-01-02 03:04:05.678+00'::timestamp with time zone NOT NULL
);
CREATE TABLE public.products (
    code text NOT NULL,
    price numeric NOT NULL,
    stock integer NOT NULL,
    version integer DEFAULT 1 NOT NULL
);
CREATE TABLE public.shippings (
    order_id bigint NOT NULL,
    carrier text NOT NULL
);
CREATE TABLE public.specimens (
    id integer NOT NULL,
    flag boolean NOT NULL,
    small smallint NOT NULL,
    single real NOT NULL,
    wide double precision NOT NULL,
    money numeric(10,3) NOT NULL,
    words text NOT NULL,
    bytes bytea NOT NULL,
    uuid uuid NOT NULL,
    json jsonb NOT NULL,
    day date NOT NULL,
    "time" time without time zone NOT NULL,
    wall timestamp without time zone NOT NULL,
    instant timestamp with time zone NOT NULL,
    span interval NOT NULL,
    mood public.mood NOT NULL,
    list text[] NOT NULL,
    nothing integer
);
ALTER TABLE ONLY public.customers ALTER COLUMN id SET DEFAULT nextval('public.customers_id_seq'::regclass);
ALTER TABLE ONLY public.order_lines ALTER COLUMN id SET DEFAULT nextval('public.order_lines_id_seq'::regclass);
INSERT INTO holdfast.drafts VALUES
	('b40eaae0b6279964fa6101ee4690b6ea', 'clara', '018df8209a43bc4096ba4ada55faff9c', 'clashes', 'e67f84b7cb082cfcb700e3a02214683e.ba0e62a3b1b856422c9c10f55a8212ac299a9533b3ee9e135ee5b80df4008214', 1, '{"clashes":[{"at":null,"by":null,"differences":[["public.products","buoy","price","30","30","31"]],"id":"8be81ab6cb871cea22a886e7d31be9a9","key":"buoy","kind":"stale_read","table":"public.products"},{"at":"2026-12-29 02:35:35.304976+00","by":"david","differences":[["orders","4","note","new","mine","theirs"]],"id":"c14dff7f953ebb14f08fd25bbc1aec13","key":"4","kind":"field","table":"orders"},{"at":"2026-12-29 02:35:35.304976+00","by":"david","differences":[["order_lines","4","place","{10,11,12}","{11,10,12}","{10,12,11}"]],"id":"bc3c55218042f722f1001e9878e98441","key":"4","kind":"order","table":"orders"},{"at":null,"by":null,"differences":[["orders","5","","id = 5, customer_id = 1, note = new, number = NULL","id = 5, customer_id = 1, note = mine, number = NULL",null]],"id":"203cf387bea38ce146bf07073bbb3245","key":"5","kind":"row","table":"orders"},{"at":null,"by":null,"differences":[],"id":"7c7532846fa8895444136fa355b3678a","key":"","kind":"stale_query","table":"orders"}],"entities":[{"children":[],"columns":["code","price","stock","version"],"read_only":false,"table":"public.products"},{"children":[{"children":[],"columns":["order_id","id","item","quantity","place"],"table":"public.order_lines"},{"children":[],"columns":["order_id","carrier"],"table":"public.shippings"},{"children":[],"columns":["order_id","tag"],"table":"public.order_tags"}],"columns":["id","customer_id","note","number","version","created_by","created_at","modified_by","modified_at"],"read_only":false,"table":"public.orders"}],"locks":[],"queries":[{"answer":["1"],"entity":1,"limit":null,"order":[{"column":"id","descending":false}],"where":{"name":"note","operands":[],"test":"=","values":["theirs"]},"yields":["count","",""]}],"receipt":"018df8209a43bc4096ba4ada55faff9c","settings":[],"statements":[]}
{"base":["buoy","31","10","2"],"entity":0,"key":"buoy","use":"read"}
{"base":["4","1","theirs",null,"2",null,null,"david","2026-12-29 02:35:35.304976+00",[["4","10","anchor","1","1"],["4","12","chain","3","2"],["4","11","buoy","2","3"]],[],[]],"entity":1,"key":"4","mine":["4","1","mine",null,"2",null,null,"david","2026-12-29 02:35:35.304976+00",[["4","11","buoy","2","1"],["4","10","anchor","1","2"],["4","12","chain","3","3"]],[],[]],"use":"edit"}
{"entity":1,"former_version":"1","key":"5","mine":["5","1","mine",null,null,null,null,null,null,[["5","13","anchor","1","1"],["5","14","buoy","2","2"],["5","15","chain","3","3"]],[],[]],"missed":true,"use":"edit"}
', 'ba0e62a3b1b856422c9c10f55a8212ac299a9533b3ee9e135ee5b80df4008214', '2026-12-29 02:35:35.307998+00', '2027-01-28 02:35:35.307998+00'),
	('49ce541c031ba0e6dfd730cdcdcaf412', 'clara', 'a7f8144fe42216349436ed47a6c49910', 'revived', '8c2ac96042966d80f351400f601ccbe7.48944742e26450a46475c073f51c6d815713bfcf719bbf2ae2b35e20c422b0e0', 1, '{"clashes":[],"entities":[{"children":[{"children":[],"columns":["order_id","id","item","quantity","place"],"table":"public.order_lines"},{"children":[],"columns":["order_id","carrier"],"table":"public.shippings"},{"children":[],"columns":["order_id","tag"],"table":"public.order_tags"}],"columns":["id","customer_id","note","number","version","created_by","created_at","modified_by","modified_at"],"read_only":false,"table":"public.orders"}],"locks":[],"queries":[],"receipt":"a7f8144fe42216349436ed47a6c49910","settings":[],"statements":[]}
{"entity":0,"former_version":"2","key":"6","mine":["6","1","revived",null,null,null,null,null,null,[["6","16","anchor","1","1"],["6","17","buoy","2","2"],["6","18","chain","3","3"]],[],[]],"missed":true,"use":"edit"}
', '48944742e26450a46475c073f51c6d815713bfcf719bbf2ae2b35e20c422b0e0', '2026-12-29 02:35:35.31132+00', '2027-01-28 02:35:35.31132+00'),
	('88ffaecbb6dc7398b33eda822953706d', 'clara', '50535ba78f16b7a98e34de7877d51cbb', 'dropped column', 'db447ef0e1943169416062537436635c.ea2d0c72e234875ccc6794853b9857d106178732a33036e26b2460396bf3a83b', 1, '{"clashes":[{"at":null,"by":null,"differences":[["customers","3","fax","","555",null]],"id":"91f5ab0c8f15e4b246bf07073bbb3245","key":"3","kind":"dropped_column","table":"customers"}],"entities":[{"children":[],"columns":["id","name","city","billing_city","grade","version"],"read_only":false,"table":"public.customers"}],"locks":[],"queries":[],"receipt":"50535ba78f16b7a98e34de7877d51cbb","settings":[],"statements":[]}
{"base":["3","Edsger","Nuenen",null,"new","1"],"entity":0,"key":"3","use":"edit"}
', 'ea2d0c72e234875ccc6794853b9857d106178732a33036e26b2460396bf3a83b', '2026-12-29 02:35:35.331243+00', '2027-01-28 02:35:35.331243+00'),
	('1162ff75c8f39abb12e87219a9a9e072', 'erik', 'bfc651e1ed398970210c5ddcfb44c79a', 'stale etag', '8706c33afa6616469f95433636840f6c.b01a0077f8125cc53eedfd06774adab322bb24178e18f725c18282ba786aa9c7', 1, '{"clashes":[],"entities":[{"children":[{"children":[],"columns":["order_id","id","item","quantity","place"],"table":"public.order_lines"},{"children":[],"columns":["order_id","carrier"],"table":"public.shippings"},{"children":[],"columns":["order_id","tag"],"table":"public.order_tags"}],"columns":["id","customer_id","note","number","version","created_by","created_at","modified_by","modified_at"],"read_only":false,"table":"public.orders"}],"locks":[],"queries":[],"receipt":"bfc651e1ed398970210c5ddcfb44c79a","settings":[],"statements":[]}
{"base":["7","1","later",null,"2",null,null,"david","2026-12-29 02:35:35.334209+00",[["7","19","anchor","1","1"],["7","20","buoy","2","2"],["7","21","chain","3","3"]],[],[]],"entity":0,"key":"7","mine":["7","1","mine",null,"2",null,null,"david","2026-12-29 02:35:35.334209+00",[["7","19","anchor","1","1"],["7","20","buoy","2","2"],["7","21","chain","3","3"]],[],[]],"stale_etag":"1-190c1273491a68c63edcd1d8d202b84c","use":"edit"}
', 'b01a0077f8125cc53eedfd06774adab322bb24178e18f725c18282ba786aa9c7', '2026-12-29 02:35:35.337774+00', '2027-01-28 02:35:35.337774+00'),
	('38807eb5280050adbad045f421535eb2', 'martin', 'c572efdd62069a9364359bb242f812e4', 'everything', 'fe0df93f1d4daa64c51accc2f51ac025.e5944771b719e6e2d67edd9523f2c259cf4e211b16e4d45908dea385d7af8abb', 1, '{"clashes":[],"entities":[{"children":[],"columns":["id","name","city","billing_city","grade","version"],"read_only":false,"table":"public.customers"},{"children":[],"columns":["code","price","stock","version"],"read_only":false,"table":"public.products"},{"children":[],"columns":["id","flag","small","single","wide","money","words","bytes","uuid","json","day","time","wall","instant","span","mood","list","nothing"],"read_only":false,"table":"public.specimens"},{"children":[],"columns":["id","items"],"read_only":true,"table":"public.order_sizes"},{"children":[],"columns":["code"],"read_only":false,"table":"public.currencies"},{"children":[{"children":[],"columns":["order_id","id","item","quantity","place"],"table":"public.order_lines"},{"children":[],"columns":["order_id","carrier"],"table":"public.shippings"},{"children":[],"columns":["order_id","tag"],"table":"public.order_tags"}],"columns":["id","customer_id","note","number","version","created_by","created_at","modified_by","modified_at"],"read_only":false,"table":"public.orders"},{"children":[],"columns":["year","code","means","digits","till","changed_at"],"read_only":false,"table":"public.payments"},{"children":[],"columns":["id","contract_id","wording"],"read_only":false,"table":"public.amendments"},{"children":[],"columns":["id","terms","version"],"read_only":false,"table":"public.contracts"}],"locks":[{"key":"","lease":"PT3H","mode":"shared","released":false,"resource":"archive","table":null},{"key":"","lease":null,"mode":"exclusive","released":true,"resource":"given up","table":null},{"key":"1","lease":"PT1H","mode":"exclusive","released":false,"resource":"public.contracts/1","table":"public.contracts"}],"queries":[{"answer":[],"entity":8,"limit":null,"order":[{"column":"id","descending":false}],"where":{"name":"","operands":[{"name":"id","operands":[],"test":">","values":["3"]}],"test":"all_of","values":[]},"yields":["rows","",""]},{"answer":["3"],"entity":5,"limit":"5","order":[{"column":"note","descending":true},{"column":"id","descending":false}],"where":{"name":"","operands":[{"name":"customer_id","operands":[],"test":"=","values":["2"]},{"name":"public.order_tags","operands":[{"name":"tag","operands":[],"test":"=","values":["gift"]}],"test":"some_child","values":[]},{"name":"public.order_lines","operands":[{"name":"quantity","operands":[],"test":">=","values":["3"]}],"test":"some_child","values":[]}],"test":"all_of","values":[]},"yields":["rows","",""]},{"answer":["2024-02-29"],"entity":2,"limit":null,"order":[{"column":"id","descending":false}],"where":{"name":"","operands":[{"name":"small","operands":[],"test":"<=","values":["0"]}],"test":"not","values":[]},"yields":["max","public.specimens","day"]},{"answer":["120.50"],"entity":1,"limit":null,"order":[{"column":"code","descending":false}],"where":{"name":"","operands":[{"name":"price","operands":[],"test":">","values":["100"]},{"name":"price","operands":[],"test":"<","values":["1000"]}],"test":"all_of","values":[]},"yields":["min","public.products","price"]},{"answer":["6"],"entity":5,"limit":null,"order":[{"column":"id","descending":false}],"where":{"name":"id","operands":[],"test":"in","values":["3","77"]},"yields":["sum","public.order_lines","quantity"]},{"answer":["2"],"entity":0,"limit":null,"order":[{"column":"id","descending":false}],"where":{"name":"","operands":[{"name":"name","operands":[],"test":"like","values":["A%"]},{"name":"name","operands":[],"test":"ilike","values":["%RAC%"]},{"name":"grade","operands":[],"test":"is_null","values":[]}],"test":"any_of","values":[]},"yields":["count","",""]}],"receipt":"86b63985c96b0797496ef6acd40d2f44","settings":[["app.tenant","42"]],"statements":[{"parameters":["tenant"],"prepare":true,"sql":"INSERT INTO outbox VALUES ($1, current_setting(''app.tenant''))"}]}
{"base":["2","Grace","New York",null,"new","1"],"entity":0,"key":"2","use":"read"}
{"base":["chain","8","10","1"],"depends_on":["price"],"entity":1,"key":"chain","use":"read"}
{"absent":true,"depends_on":[],"entity":1,"key":"mast","missed":true,"use":"none"}
{"base":["2","t","-7","0.1","1e-07","12.500","Zoë \"q\" \\","\\x00ff","a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11","{\"a\": [2], \"b\": 1}","0044-03-15 BC","24:00:00","2026-01-02 03:04:05.5","2026-01-02 01:04:05.000006+00","P1Y2M-3DT4H5M6.7S","glad","{\"a b\",NULL,\"\"}",null],"entity":2,"key":"2","use":"read"}
{"base":["3","6"],"entity":3,"key":"3","use":"read"}
{"base":["EUR"],"entity":4,"key":"EUR","use":"read"}
{"base":["3","2","new",null,"1",null,null,null,null,[["3","7","anchor","1","1"],["3","8","buoy","2","2"],["3","9","chain","3","3"]],[],[["3","gift"]]],"entity":5,"key":"3","use":"read"}
{"base":["1","1","new",null,"1",null,null,null,null,[["1","1","anchor","1","1"],["1","2","buoy","2","2"],["1","3","chain","3","3"]],[["1","post"]],[["1","gift"]]],"entity":5,"key":"1","mine":["1","1","edited",null,"1",null,null,null,null,[["1","3","chain","30","1"],["1","31","sail","4","2"],["1","1","anchor","1","3"]],[],[["1","rush"]]],"numberings":[["number","invoices"]],"use":"edit"}
{"added":true,"entity":5,"key":"101","mine":["101","1","added",null,null,null,null,null,null,[["101","30","tar","2","1"]],[["101","van"]],[]],"use":"edit"}
{"absent":true,"base":["2","1","new",null,"1",null,null,null,null,[["2","4","anchor","1","1"],["2","5","buoy","2","2"],["2","6","chain","3","3"]],[["2","post"]],[["2","gift"]]],"entity":5,"key":"2","use":"edit"}
{"added":true,"base":["rope","2","10","1"],"entity":1,"key":"rope","mine":["rope","3","500",null],"replaced":true,"use":"edit"}
{"absent":true,"adjustments":[["stock","-2","0","20"]],"depends_on":[],"entity":1,"key":"anchor","use":"none"}
{"base":["2026","a,\"b\"","card","1234",null,"2026-01-02 03:04:05.678+00"],"entity":6,"key":"{2026,\"a,\\\"b\\\"\"}","mine":["2026","a,\"b\"","cash",null,"back","2026-01-02 03:04:05.678+00"],"use":"edit"}
{"base":["1","t","-7","0.1","1e-07","12.500","Zoë \"q\" \\","\\x00ff","a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11","{\"a\": [2], \"b\": 1}","0044-03-15 BC","24:00:00","2026-01-02 03:04:05.5","2026-01-02 01:04:05.000006+00","P1Y2M-3DT4H5M6.7S","glad","{\"a b\",NULL,\"\"}",null],"entity":2,"key":"1","mine":["1","f","300","1.5e+10","0.3333333333333333","-0.5","tab\tand ''é''","\\x015c","01020300-0000-0000-0000-000000000000","{\"z\":null,  \"y\":1.0}","2024-02-29","01:30:00.000005","infinity","2024-02-29 00:00:01.5+00","P-1M2DT3S","sad","{\"NULL\",NULL,\"{,}\"}","5"],"use":"edit"}
{"base":["1","1","none"],"entity":7,"key":"1","mine":["1","1","some"],"use":"edit"}
', 'e5944771b719e6e2d67edd9523f2c259cf4e211b16e4d45908dea385d7af8abb', '2026-12-29 02:35:35.349062+00', '2027-01-28 02:35:35.349062+00'),
	('6a0de71dd39fc7f9318aec18a3e6013c', 'erik', '75ea8a1d6a5a52538be4f6c2582f6c36', 'broken lock', '4164a72454c14c4d734389d75545dcf0.f548e025200e9f5d46493f3b80cc9128f5adcf8cb1a6d979f2b3d6b6d92c9295', 1, '{"clashes":[],"entities":[{"children":[],"columns":["id","terms","version"],"read_only":false,"table":"public.contracts"}],"locks":[{"key":"2","lease":"PT1H","mode":"exclusive","released":false,"resource":"public.contracts/2","table":"public.contracts"}],"queries":[],"receipt":"75ea8a1d6a5a52538be4f6c2582f6c36","settings":[],"statements":[]}
{"base":["2","net 30","1"],"entity":0,"key":"2","mine":["2","net 90","1"],"use":"edit"}
', 'f548e025200e9f5d46493f3b80cc9128f5adcf8cb1a6d979f2b3d6b6d92c9295', '2026-12-29 02:35:35.358196+00', '2027-01-28 02:35:35.358196+00');
INSERT INTO holdfast.lock_breaks VALUES
	('public.contracts/2', '75ea8a1d6a5a52538be4f6c2582f6c36', 'olga', '2026-12-29 02:35:35.35896+00');


INSERT INTO holdfast.locks VALUES
	('archive', 'shared', 'c572efdd62069a9364359bb242f812e4', 'martin', '2026-12-29 02:35:35.347087+00', '2026-12-29 05:35:35.349622+00', 2, '03:00:00'),
	('public.contracts/1', 'exclusive', 'c572efdd62069a9364359bb242f812e4', 'martin', '2026-12-29 02:35:35.346473+00', '2026-12-29 03:35:35.349647+00', 1, '01:00:00'),
	('ledger', 'exclusive', 'job-1', 'month end', '2026-12-29 02:35:35.359317+00', '2026-12-29 04:35:35.359317+00', 5, '02:00:00'),
	('archive', 'shared', 'job-2', 'audit', '2026-12-29 02:35:35.359669+00', '2026-12-29 02:50:35.359669+00', 6, '00:15:00'),
	('lapsed', 'exclusive', 'job-3', 'crashed', '2026-12-29 02:35:35.359839+00', '2026-12-29 02:35:35.360839+00', 7, '00:00:00.001');
INSERT INTO holdfast.migrations VALUES
	('1', 'V1__tables.sql', '05fce74a2ff2de4b768e9decee4dd56f207dbad1651c7ea6feafa8be37ff4729', 'applied', 1, '2026-12-29 02:35:35.088091+00', 'postgres', 14),
	('2', 'V2__rows.sql', 'c8d8a197f260153014e99b2d6880eababbdda0ac1eb28854c6258dcb5840706c', 'applied', 2, '2026-12-29 02:35:35.097513+00', 'postgres', 8),
	('2.1', 'V2.1__notes.sql', 'a87d4f5b8b6ebd85825488818e0d28f02e518695467501ae4fb26cfd53decc3e', 'applied', 3, '2026-12-29 02:35:35.104188+00', 'postgres', 6),
	('3', 'dollars', '', 'applied', 5, '2026-12-29 02:35:35.109545+00', 'postgres', 4),
	('R sizes', 'R__sizes.sql', '0881b4ebb90bf867c8f16fe64d1111f38c3e17075365412cc5dae36edf3861f8', 'applied', 6, '2026-12-29 02:35:35.121043+00', 'postgres', 8);
INSERT INTO holdfast.migrations_other VALUES
	('1', '1_other.up.sql', '090a65c1e1dd340304734fbb95c4bb639e118ab0ad52161b18d3c8b761fd9037', 'applied', 1, '2026-12-29 02:35:35.144725+00', 'postgres', NULL);
INSERT INTO holdfast.numbers VALUES
	('invoices', 41);
INSERT INTO holdfast.receipts VALUES
	('f33d0295fcaebc357a99db15ce70af7e', '651598bf323bef5ec12ffdbd31ce5bf6', 'c13e707fc365b2fa98fa83a2f159b629', 'martin', '7316d83ef2f81e82be2f0710162f00dbee6ac09aae29fe3e7c82d067cb3c96d3', '{added,orders,100,changed,public.products,sail,added,payments,"{2027,d}",added,specimens,4,changed,orders,8,removed,orders,9}', '2026-12-29 02:35:35.288467+00', '2027-02-02 02:35:35.288467+00'),
	('3194e240e3d136426401bb04091f1c3a', '11b083c688c7526cf12a37e4bab9edb6', '50a7619bbc13018a91c6781d1a80899d', 'martin', 'b493480bce17dc9f9c374126c8354dc9707fa879b19c0d7f45b39fe41cd3ce28', '{changed,customers,1}', '2026-12-29 02:35:35.296244+00', '2027-02-02 02:35:35.296244+00'),
	('9639ce7881590a5a4c0a303c3fd1a93e', 'f5f44cd9e07fc662e55ae5e1c6de1a1e', NULL, 'martin', 'f3fe0bf48b42f912e3e300cc4646353e3b7eb7219d9977ca3f958ba4db759b93', '{added,public.products,tar}', '2026-12-29 02:35:35.299209+00', '2027-02-02 02:35:35.299209+00'),
	('75cade9142910b03d7af55159ebe12b1', '7bc860bf6d309d4befacc11d9e82bb79', NULL, 'david', 'bcbc0dd2dec7ae78d04804990593910a5412a77fd7d791def36801fdfde188c4', '{changed,public.products,buoy,changed,orders,4,removed,orders,5}', '2026-12-29 02:35:35.303928+00', '2027-02-02 02:35:35.303928+00'),
	('3a1b34d2b8ea0dd406b2f97e3ceb861e', 'e521f8ac5b2cbb4b40f59b82e0f588d3', NULL, 'david', '6be94d994bdc23276f594fbb64734f9de7a506ea608ec725c091a11ec5b0e66b', '{changed,orders,6}', '2026-12-29 02:35:35.308908+00', '2027-02-02 02:35:35.308908+00'),
	('582f8d34166c6e41d16d0a8805dde502', 'a73e6dd2303a84114bc679b0863dfad4', NULL, 'david', '3b99ea0a475f988df55eb50c38869a26ea8433654274c36bbe91fc4430693f68', '{removed,orders,6}', '2026-12-29 02:35:35.310134+00', '2027-02-02 02:35:35.310134+00'),
	('d8c9b93dfc815a64ea5b8f881a7747fe', '9ed6c2b46c98bb66e7e0ed69a5aa39bd', NULL, 'david', 'd80c76b242d85666c89aad2072d5beccf9d43d21aab24b37989ed937cfd51421', '{changed,orders,7}', '2026-12-29 02:35:35.333847+00', '2027-02-02 02:35:35.333847+00');
INSERT INTO holdfast.schema_steps VALUES
	('base', 1, false, '2026-12-29 02:35:35.071281+00'),
	('migrations', 1, false, '2026-12-29 02:35:35.071771+00'),
	('offline_locks', 1, false, '2026-12-29 02:35:35.260849+00'),
	('offline_locks', 2, false, '2026-12-29 02:35:35.266081+00'),
	('offline_locks', 3, false, '2026-12-29 02:35:35.266885+00'),
	('offline_locks', 4, false, '2026-12-29 02:35:35.267688+00'),
	('offline_locks', 5, false, '2026-12-29 02:35:35.268453+00'),
	('unitofwork', 1, false, '2026-12-29 02:35:35.268959+00');
INSERT INTO public.amendments VALUES
	(1, 1, 'none');
INSERT INTO public.contracts VALUES
	(1, 'net 30', 1),
	(2, 'net 30', 1),
	(3, 'net 30', 1);
INSERT INTO public.currencies VALUES
	('EUR'),
	('USD');
INSERT INTO public.customers VALUES
	(2, 'Grace', 'New York', NULL, 'new', '', 1),
	(3, 'Edsger', 'Nuenen', NULL, 'new', '', 1),
	(1, 'Ada', 'Paris', NULL, 'new', '', 2);
INSERT INTO public.notes VALUES
	('form etag', '1-51868530896219bb902f67529d79f313'),
	('committed draft', '6f2310b030f3ce8bfddbd86f3b2c9223'),
	('clash 1', '8be81ab6cb871cea22a886e7d31be9a9'),
	('clash 2', 'c14dff7f953ebb14f08fd25bbc1aec13'),
	('clash 3', 'bc3c55218042f722f1001e9878e98441'),
	('clash 4', '203cf387bea38ce146bf07073bbb3245'),
	('clash 5', '7c7532846fa8895444136fa355b3678a'),
	('clashes', 'b40eaae0b6279964fa6101ee4690b6ea'),
	('revived', '49ce541c031ba0e6dfd730cdcdcaf412'),
	('dropped column', '88ffaecbb6dc7398b33eda822953706d'),
	('outdated etag', '1-190c1273491a68c63edcd1d8d202b84c'),
	('stale etag', '1162ff75c8f39abb12e87219a9a9e072'),
	('everything', '38807eb5280050adbad045f421535eb2'),
	('order etag', '2-87ab814cf631f87a8d86ce5c69fab7ec'),
	('product etag', '1-8cb0ad7d12fa9dd3cd3ae7b97ee46af6.1ed3ab81389d8eb0632f453e6052db8d'),
	('payment etag', '-4b96bef1ea9deed65265994c18a7b498'),
	('specimen etag', '-256ad62a410d75ac6dc0d0d318f75dbf'),
	('varied specimen etag', '-85284786349de840a075147e19687e46'),
	('commit token', '00000000015a0208'),
	('broken lock', '6a0de71dd39fc7f9318aec18a3e6013c'),
	('token', '5'),
	('written at', '2026-12-29 02:35:35.359934+00');
INSERT INTO public.order_lines VALUES
	(1, 1, 'anchor', 1, 1),
	(2, 1, 'buoy', 2, 2),
	(3, 1, 'chain', 3, 3),
	(4, 2, 'anchor', 1, 1),
	(5, 2, 'buoy', 2, 2),
	(6, 2, 'chain', 3, 3),
	(7, 3, 'anchor', 1, 1),
	(8, 3, 'buoy', 2, 2),
	(9, 3, 'chain', 3, 3),
	(10, 4, 'anchor', 1, 1),
	(19, 7, 'anchor', 1, 1),
	(20, 7, 'buoy', 2, 2),
	(21, 7, 'chain', 3, 3),
	(23, 8, 'buoy', 2, 2),
	(24, 8, 'chain', 3, 3),
	(22, 8, 'anchor', 50, 1),
	(28, 100, 'sail', 1, 1),
	(29, 100, 'rope', 20, 2),
	(12, 4, 'chain', 3, 2),
	(11, 4, 'buoy', 2, 3);
INSERT INTO public.order_tags VALUES
	(1, 'gift'),
	(2, 'gift'),
	(3, 'gift'),
	(100, 'rush');
INSERT INTO public.orders VALUES
	(1, 1, 'new', NULL, 1, NULL, NULL, NULL, NULL),
	(2, 1, 'new', NULL, 1, NULL, NULL, NULL, NULL),
	(3, 2, 'new', NULL, 1, NULL, NULL, NULL, NULL),
	(8, 1, 'new', NULL, 2, NULL, NULL, 'martin', '2026-12-29 02:35:35.291259+00'),
	(100, 3, 'by form', 41, 1, 'martin', '2026-12-29 02:35:35.291703+00', 'martin', '2026-12-29 02:35:35.291703+00'),
	(4, 1, 'theirs', NULL, 2, NULL, NULL, 'david', '2026-12-29 02:35:35.304976+00'),
	(7, 1, 'later', NULL, 2, NULL, NULL, 'david', '2026-12-29 02:35:35.334209+00');
INSERT INTO public.outbox VALUES
	('ordered', '100');
INSERT INTO public.payments VALUES
	(2026, 'a,"b"', 'card', '1234', NULL, '2026-01-02 03:04:05.678+00'),
	(2026, 'c', 'card', '5678', NULL, '2026-01-02 03:04:05.678+00'),
	(2027, 'd', 'cash', NULL, 'front', '2026-12-29 02:35:35.292545+00');
INSERT INTO public.products VALUES
	('anchor', 120.50, 10, 1),
	('chain', 8, 10, 1),
	('rope', 2, 10, 1),
	('sail', 900, 9, 1),
	('tar', 4, 1, 1),
	('buoy', 31, 10, 2);
INSERT INTO public.shippings VALUES
	(1, 'post'),
	(2, 'post'),
	(100, 'ship');
INSERT INTO public.specimens VALUES
	(1, true, -7, 0.1, 1e-07, 12.500, 'Zoë "q" \', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [2], "b": 1}', '0044-03-15 BC', '24:00:00', '2026-01-02 03:04:05.5', '2026-01-02 01:04:05.000006+00', '1 year 2 mons -3 days +04:05:06.7', 'glad', '{"a b",NULL,""}', NULL),
	(2, true, -7, 0.1, 1e-07, 12.500, 'Zoë "q" \', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [2], "b": 1}', '0044-03-15 BC', '24:00:00', '2026-01-02 03:04:05.5', '2026-01-02 01:04:05.000006+00', '1 year 2 mons -3 days +04:05:06.7', 'glad', '{"a b",NULL,""}', NULL),
	(3, true, -7, 0.1, 1e-07, 12.500, 'Zoë "q" \', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [2], "b": 1}', '0044-03-15 BC', '24:00:00', '2026-01-02 03:04:05.5', '2026-01-02 01:04:05.000006+00', '1 year 2 mons -3 days +04:05:06.7', 'glad', '{"a b",NULL,""}', NULL),
	(4, false, 300, 1.5000001e+10, 0.3333333333333333, -0.500, 'tab	and ''é''', '\x015c', '01020300-0000-0000-0000-000000000000', '{"y": 1.0, "z": null}', '2024-02-29', '01:30:00.000005', 'infinity', '2024-02-29 00:00:01.5+00', '-1 mons +2 days 00:00:03', 'sad', '{"NULL",NULL,"{,}"}', 5);
SELECT pg_catalog.setval('holdfast.lock_tokens', 7, true);
SELECT pg_catalog.setval('public.customers_id_seq', 3, true);
SELECT pg_catalog.setval('public.order_lines_id_seq', 35, true);
SELECT pg_catalog.setval('public.orders_id_seq', 107, true);
ALTER TABLE ONLY holdfast.drafts
    ADD CONSTRAINT drafts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY holdfast.lock_breaks
    ADD CONSTRAINT lock_breaks_pkey PRIMARY KEY (resource, owner);
ALTER TABLE ONLY holdfast.lock_turns
    ADD CONSTRAINT lock_turns_pkey PRIMARY KEY (name);
ALTER TABLE ONLY holdfast.lock_waiters
    ADD CONSTRAINT lock_waiters_pkey PRIMARY KEY (resource, owner, wait_id);
ALTER TABLE ONLY holdfast.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (resource, owner);
ALTER TABLE ONLY holdfast.migrations_other
    ADD CONSTRAINT migrations_other_pkey PRIMARY KEY (version);
ALTER TABLE ONLY holdfast.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY holdfast.numbers
    ADD CONSTRAINT numbers_pkey PRIMARY KEY (series);
ALTER TABLE ONLY holdfast.receipts
    ADD CONSTRAINT receipts_attempt_key UNIQUE (attempt);
ALTER TABLE ONLY holdfast.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY holdfast.schema_steps
    ADD CONSTRAINT schema_steps_pkey PRIMARY KEY (library, version);
ALTER TABLE ONLY public.amendments
    ADD CONSTRAINT amendments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contracts
    ADD CONSTRAINT contracts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.currencies
    ADD CONSTRAINT currencies_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.customers
    ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.order_lines
    ADD CONSTRAINT order_lines_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.order_tags
    ADD CONSTRAINT order_tags_pkey PRIMARY KEY (order_id, tag);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (year, code);
ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.shippings
    ADD CONSTRAINT shippings_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY public.specimens
    ADD CONSTRAINT specimens_pkey PRIMARY KEY (id);
CREATE INDEX drafts_by_expiry ON holdfast.drafts USING btree (expires_at);
CREATE INDEX drafts_by_user ON holdfast.drafts USING btree (user_name);
CREATE INDEX lock_breaks_by_age ON holdfast.lock_breaks USING btree (broken_at);
CREATE INDEX locks_by_expiry ON holdfast.locks USING btree (expires_at);
CREATE INDEX locks_by_owner ON holdfast.locks USING btree (owner COLLATE "POSIX");
CREATE INDEX receipts_by_expiry ON holdfast.receipts USING btree (expires_at);
CREATE INDEX receipts_by_owner ON holdfast.receipts USING btree (owner) WHERE (owner IS NOT NULL);
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.amendments FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_6ee761b946ffec1986f3a1cd();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.contracts FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_0335ff4cd05882f6b16ca5a9();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.currencies FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_bf147bed12d72877f21bd250();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.customers FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_dfb56e0ba4df7250784263e1();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.order_lines FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_ee252aa802f5226346b3a2ff();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.order_tags FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_5b9e4580eb48bf47154572fe();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.orders FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_b2852c9ff2f8f54c572abd00();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.payments FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_1e3a1336db41a20095a6b0fc();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.products FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_cfb267950e0221ab8bfc4f0e();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.shippings FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_9db4379bbd10b06ac39e6c4a();
CREATE TRIGGER zz_holdfast_row AFTER INSERT OR DELETE OR UPDATE ON public.specimens FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_e37b0b1aff46b7c0071b2501();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.amendments FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_6ee761b946ffec1986f3a1cd();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.contracts FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_0335ff4cd05882f6b16ca5a9();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.currencies FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_bf147bed12d72877f21bd250();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.customers FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_dfb56e0ba4df7250784263e1();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.order_lines FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_ee252aa802f5226346b3a2ff();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.order_tags FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_5b9e4580eb48bf47154572fe();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.orders FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_b2852c9ff2f8f54c572abd00();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.payments FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_1e3a1336db41a20095a6b0fc();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.products FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_cfb267950e0221ab8bfc4f0e();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.shippings FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_9db4379bbd10b06ac39e6c4a();
CREATE TRIGGER zz_holdfast_statement BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON public.specimens FOR EACH STATEMENT WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_e37b0b1aff46b7c0071b2501();
CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON public.contracts FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_0335ff4cd05882f6b16ca5a9();
CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON public.customers FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_dfb56e0ba4df7250784263e1();
CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON public.orders FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_b2852c9ff2f8f54c572abd00();
CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON public.payments FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_1e3a1336db41a20095a6b0fc();
CREATE TRIGGER zz_holdfast_version BEFORE UPDATE ON public.products FOR EACH ROW WHEN (((current_setting('holdfast.writing'::text, true) IS DISTINCT FROM 'on'::text) OR (pg_trigger_depth() > 0))) EXECUTE FUNCTION holdfast.guard_cfb267950e0221ab8bfc4f0e();
ALTER TABLE ONLY public.amendments
    ADD CONSTRAINT amendments_contract_id_fkey FOREIGN KEY (contract_id) REFERENCES public.contracts(id);
ALTER TABLE ONLY public.order_lines
    ADD CONSTRAINT order_lines_order_id_fkey FOREIGN KEY (order_id) REFERENCES public.orders(id);
ALTER TABLE ONLY public.order_tags
    ADD CONSTRAINT order_tags_order_id_fkey FOREIGN KEY (order_id) REFERENCES public.orders(id);
ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customers(id);
ALTER TABLE ONLY public.shippings
    ADD CONSTRAINT shippings_order_id_fkey FOREIGN KEY (order_id) REFERENCES public.orders(id);
REVOKE ALL ON FUNCTION holdfast.guard_0335ff4cd05882f6b16ca5a9() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_1e3a1336db41a20095a6b0fc() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_5b9e4580eb48bf47154572fe() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_6ee761b946ffec1986f3a1cd() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_9db4379bbd10b06ac39e6c4a() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_b2852c9ff2f8f54c572abd00() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_bf147bed12d72877f21bd250() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_cfb267950e0221ab8bfc4f0e() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_dfb56e0ba4df7250784263e1() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_e37b0b1aff46b7c0071b2501() FROM PUBLIC;
REVOKE ALL ON FUNCTION holdfast.guard_ee252aa802f5226346b3a2ff() FROM PUBLIC;
GRANT SELECT ON TABLE holdfast.schema_steps TO PUBLIC;
