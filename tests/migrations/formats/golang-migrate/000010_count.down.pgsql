DROP FUNCTION boat_count;
