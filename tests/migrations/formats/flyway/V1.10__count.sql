CREATE FUNCTION boat_count() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM boats);
END $$;
COMMENT ON FUNCTION boat_count IS 'Shown as ${count}';
