-- +goose up
-- +goose StatementBegin
CREATE FUNCTION boat_count() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM boats);
END $$
-- +goose StatementEnd
COMMENT ON FUNCTION boat_count IS 'The size of the fleet';

-- +goose down
DROP FUNCTION boat_count;
