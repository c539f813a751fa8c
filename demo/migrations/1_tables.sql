CREATE SCHEMA order_entry;

CREATE TABLE order_entry.customers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    city text NOT NULL,
    credit_limit numeric(12, 2) NOT NULL CHECK (credit_limit >= 0),
    version integer NOT NULL DEFAULT 1,
    modified_by text NOT NULL DEFAULT 'the sample data',
    modified_at timestamptz NOT NULL DEFAULT now()
);

-- Stock has no CHECK: the commit's bound is what keeps it from going below zero.
CREATE TABLE order_entry.products (
    code text PRIMARY KEY,
    name text NOT NULL,
    price numeric(12, 2) NOT NULL CHECK (price >= 0),
    stock integer NOT NULL,
    version integer NOT NULL DEFAULT 1,
    modified_by text NOT NULL DEFAULT 'the sample data',
    modified_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE order_entry.orders (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number bigint NOT NULL UNIQUE,
    customer_id bigint NOT NULL REFERENCES order_entry.customers,
    status text NOT NULL CHECK (status IN ('confirmed', 'cancelled')),
    note text NOT NULL,
    request text NOT NULL DEFAULT '',
    version integer NOT NULL DEFAULT 1,
    modified_by text NOT NULL DEFAULT 'the sample data',
    modified_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON order_entry.orders (customer_id);

CREATE TABLE order_entry.order_lines (
    order_id bigint NOT NULL REFERENCES order_entry.orders,
    product text NOT NULL REFERENCES order_entry.products,
    quantity integer NOT NULL CHECK (quantity > 0),
    unit_price numeric(12, 2) NOT NULL,
    PRIMARY KEY (order_id, product)
);
