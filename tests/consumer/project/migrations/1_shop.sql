CREATE TABLE customers (
    id bigserial PRIMARY KEY,
    name text NOT NULL,
    credit_limit numeric(12, 2) NOT NULL,
    version integer NOT NULL DEFAULT 1
);
CREATE TABLE orders (
    id bigserial PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers,
    note text,
    version integer NOT NULL DEFAULT 1
);
CREATE TABLE order_lines (
    id bigserial PRIMARY KEY,
    order_id bigint NOT NULL REFERENCES orders,
    item text NOT NULL,
    quantity integer NOT NULL
);
INSERT INTO customers VALUES (7, 'Harbour Supplies', 1000);
INSERT INTO orders (id, customer_id) VALUES (41, 7), (42, 7);
INSERT INTO order_lines (order_id, item, quantity) VALUES (41, 'rope', 1), (42, 'chain', 2);
