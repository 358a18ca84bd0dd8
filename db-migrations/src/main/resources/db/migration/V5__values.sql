-- Subscriptions, the mirror, history and alarms. A bigint named *_at holds milliseconds since the epoch.

CREATE TABLE point_subscriptions (
    id                   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id            bigint NOT NULL REFERENCES tenants,
    name                 text   NOT NULL,
    points               jsonb  NOT NULL,
    delivery_reliability text   NOT NULL CHECK (delivery_reliability IN ('realtime', 'durable', 'both')),
    retention_ms         bigint NOT NULL,
    max_backlog          bigint NOT NULL,
    -- The row outlives the subscription until its stream has been removed from Redis.
    deleted_at           timestamptz
);
CREATE UNIQUE INDEX point_subscriptions_by_name ON point_subscriptions (tenant_id, name) WHERE deleted_at IS NULL;

CREATE TABLE subscription_groups (
    subscription_id bigint  NOT NULL REFERENCES point_subscriptions,
    name            text    NOT NULL,
    start_from      text    NOT NULL,
    ack_timeout_ms  bigint  NOT NULL,
    max_deliveries  integer NOT NULL,
    PRIMARY KEY (subscription_id, name)
);

-- The mirror. Half-empty pages let an update stay on its page and leave the index alone.
CREATE TABLE point_values (
    point_id    bigint PRIMARY KEY REFERENCES points ON DELETE CASCADE,
    measured_at timestamptz NOT NULL,
    value       json        NOT NULL,
    quality     text        NOT NULL,
    reason      text
) WITH (fillfactor = 40);

-- History as it arrives, repeats included. The compactor moves it to history_blocks.
CREATE TABLE history_staged (
    band      bigint      NOT NULL,
    id        bigint GENERATED ALWAYS AS IDENTITY,
    first_at  bigint      NOT NULL,
    last_at   bigint      NOT NULL,
    settle_by timestamptz NOT NULL,
    count     integer     NOT NULL,
    data      bytea       NOT NULL,
    PRIMARY KEY (band, id)
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
ALTER TABLE history_staged ALTER data SET STORAGE EXTERNAL;
CREATE INDEX history_staged_by_settle_time ON history_staged (settle_by);

-- Settled history. The compactor adds a partition for each UTC day and drops those past the retention.
CREATE TABLE history_blocks (
    point_id bigint  NOT NULL,
    first_at bigint  NOT NULL,
    last_at  bigint  NOT NULL,
    count    integer NOT NULL,
    data     bytea   NOT NULL,
    PRIMARY KEY (point_id, first_at)
) PARTITION BY RANGE (first_at);

CREATE TABLE alarm_rules (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id bigint NOT NULL REFERENCES tenants,
    name      text   NOT NULL,
    points    jsonb  NOT NULL,
    condition text   NOT NULL,
    threshold json   NOT NULL,
    clear_at  double precision,
    for_ms    bigint NOT NULL,
    severity  text   NOT NULL,
    UNIQUE (tenant_id, name)
);

-- What a rule knows of a point. No foreign keys: when either goes, the shard's owner clears the alarm and then the row.
CREATE TABLE alarm_watches (
    rule_id      bigint  NOT NULL,
    point_id     bigint  NOT NULL,
    shard        integer NOT NULL,
    condition    text    NOT NULL,
    watermark    bigint  NOT NULL,
    arrived_at   bigint  NOT NULL,
    breach_since bigint,
    raised_at    bigint,
    value        json    NOT NULL,
    PRIMARY KEY (rule_id, point_id)
) WITH (fillfactor = 40);

-- Alarms keep the names they were raised under, so they outlive their rule and their device.
CREATE TABLE alarms (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id       bigint  NOT NULL REFERENCES tenants,
    rule_id         bigint  NOT NULL,
    point_id        bigint  NOT NULL,
    rule            text    NOT NULL,
    device          text    NOT NULL,
    point           text    NOT NULL,
    severity        text    NOT NULL,
    value           json    NOT NULL,
    raised_at       bigint  NOT NULL,
    cleared_at      bigint,
    late            boolean NOT NULL,
    -- False while a shelf has kept alarm.raised from the webhook.
    announced       boolean NOT NULL,
    acknowledged_at timestamptz,
    note            text
);
CREATE UNIQUE INDEX alarms_active ON alarms (rule_id, point_id) WHERE cleared_at IS NULL;
CREATE INDEX alarms_unannounced ON alarms (id) WHERE cleared_at IS NULL AND NOT announced;
CREATE INDEX alarms_by_watch ON alarms (rule_id, point_id, cleared_at);
CREATE INDEX alarms_by_tenant ON alarms (tenant_id, raised_at, id);
CREATE INDEX alarms_by_time ON alarms (raised_at, id);

CREATE TABLE alarm_shelves (
    rule_id       bigint      NOT NULL,
    point_id      bigint      NOT NULL,
    shelved_until timestamptz NOT NULL,
    PRIMARY KEY (rule_id, point_id)
);
