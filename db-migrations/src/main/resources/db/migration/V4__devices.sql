CREATE TABLE devices (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id        bigint      NOT NULL REFERENCES tenants (id),
    name             text        NOT NULL,
    protocol         text        NOT NULL,
    enabled          boolean     NOT NULL DEFAULT true,
    -- Pollers of this site share the device's link: the connection, serial line or controller that is leased.
    site             text        NOT NULL DEFAULT 'default',
    link             text,
    poll_interval_ms bigint      NOT NULL DEFAULT 1000,
    timeout_ms       bigint      NOT NULL DEFAULT 1000,
    heartbeat_ms     bigint      NOT NULL DEFAULT 60000,
    -- The driver's own settings.
    settings         jsonb       NOT NULL DEFAULT '{}',
    -- Moves with every change to the device or its point list, so that pollers reload only what changed.
    revision         bigint      NOT NULL DEFAULT 1,
    created_at       timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

CREATE TABLE device_shares (
    device_id bigint NOT NULL REFERENCES devices (id) ON DELETE CASCADE,
    tenant_id bigint NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    PRIMARY KEY (device_id, tenant_id)
);

CREATE INDEX device_shares_by_tenant ON device_shares (tenant_id);

-- A point that leaves its list is only marked removed, so that its history returns with it.
CREATE TABLE points (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    device_id bigint  NOT NULL REFERENCES devices (id) ON DELETE CASCADE,
    name      text    NOT NULL,
    unit      text,
    removed   boolean NOT NULL DEFAULT false,
    position  integer NOT NULL DEFAULT 2147483647,
    scale     numeric,
    "offset"  numeric,
    deadband  numeric,
    writable  boolean NOT NULL DEFAULT false,
    min       numeric,
    max       numeric,
    -- The driver's own columns.
    settings  jsonb   NOT NULL DEFAULT '{}',
    UNIQUE (device_id, name)
);

-- What pollers last reported. Apart from devices, since it changes every few seconds.
CREATE TABLE device_health (
    device_id      bigint PRIMARY KEY REFERENCES devices (id) ON DELETE CASCADE,
    online         boolean     NOT NULL,
    last_error     text,
    last_seen_at   timestamptz,
    reported_at    timestamptz NOT NULL
) WITH (fillfactor = 50);

-- Questions that an api node puts to a poller: test reads and discoveries. Rows live for minutes at most.
CREATE TABLE poller_questions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text        NOT NULL,
    site       text        NOT NULL,
    protocol   text        NOT NULL,
    -- Null where any poller of the site may answer.
    device_id  bigint REFERENCES devices (id) ON DELETE CASCADE,
    body       text        NOT NULL,
    taken      boolean     NOT NULL DEFAULT false,
    answer     text,
    expires_at timestamptz NOT NULL
);
