BEGIN;
CREATE TABLE boats (id integer PRIMARY KEY, name text NOT NULL);
INSERT INTO boats VALUES (1, 'Søstjerne');
COMMIT;
