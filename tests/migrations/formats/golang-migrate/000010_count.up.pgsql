CREATE FUNCTION boat_count() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM boats);
END $$;
