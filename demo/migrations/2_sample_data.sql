-- A ship chandler's books. Every company and town is invented.
INSERT INTO order_entry.customers (name, city, credit_limit) VALUES
    ('Imaginary Ferries', 'Port Nowhere', 20000),
    ('Make-Believe Marina', 'Fable Bay', 8000),
    ('Tall Tale Trawlers', 'Yarnmouth', 12000),
    ('Daydream Dinghies', 'Little Figment', 1000),
    ('Hypothetical Harbour Board', 'Port Nowhere', 50000),
    ('Mirage Cruises', 'Cape Conjecture', 30000),
    ('Pretend Pilots', 'Fable Bay', 5000),
    ('Unreal Rigging', 'Yarnmouth', 6000),
    ('Storybook Salvage', 'Cape Conjecture', 9000),
    ('Fictional Fisheries', 'Little Figment', 15000),
    ('Nonesuch Sailing School', 'Fable Bay', 4000),
    ('Phantom Freight', 'Port Nowhere', 25000);

INSERT INTO order_entry.products (code, name, price, stock) VALUES
    ('ANCHOR', 'Anchor, 10 kg', 120.00, 60),
    ('BELL', 'Brass bell', 85.00, 3),
    ('BUOY', 'Mooring buoy', 42.50, 140),
    ('CHAIN', 'Chain, per metre', 9.80, 900),
    ('CLEAT', 'Deck cleat', 14.25, 400),
    ('COMPASS', 'Steering compass', 210.00, 25),
    ('FENDER', 'Fender', 27.90, 300),
    ('HOOK', 'Boat hook', 31.00, 80),
    ('JACKET', 'Life jacket', 64.00, 220),
    ('LAMP', 'Masthead lamp', 48.00, 75),
    ('OAR', 'Ash oar', 56.00, 90),
    ('PUMP', 'Bilge pump', 73.50, 45),
    ('ROPE', 'Rope, per metre', 2.40, 5000),
    ('SHACKLE', 'Bow shackle', 6.75, 1200);

INSERT INTO order_entry.orders (number, customer_id, status, note)
SELECT 1000 + n, (n - 1) % 12 + 1, CASE n WHEN 9 THEN 'cancelled' ELSE 'confirmed' END,
       CASE n % 4 WHEN 1 THEN 'Deliver to the quay' ELSE '' END
FROM generate_series(1, 14) AS n;

INSERT INTO order_entry.order_lines (order_id, product, quantity, unit_price)
SELECT orders.id, code, (orders.id + place) % 4 + 1, price
FROM order_entry.orders
JOIN (SELECT *, row_number() OVER (ORDER BY code) AS place FROM order_entry.products) AS products
    ON (orders.id - place) % 4 = 0;
