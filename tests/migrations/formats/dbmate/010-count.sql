--migrate:up
CREATE TYPE rig AS ENUM ();
--migrate:down
DROP TYPE rig;

-- migrate:up
ALTER TABLE boats ADD rig rig;
CREATE FUNCTION boat_count() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM boats);
END $$;
-- migrate:down
DROP FUNCTION boat_count;
ALTER TABLE boats DROP rig;
