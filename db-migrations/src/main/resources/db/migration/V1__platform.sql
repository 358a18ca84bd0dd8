CREATE TABLE tenants (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name           text        NOT NULL UNIQUE,
    webhook_url    text,
    webhook_secret text,
    created_at     timestamptz NOT NULL DEFAULT now()
);

-- Keys are 256 random bits, so a fast hash is enough.
CREATE TABLE api_keys (
    id         uuid PRIMARY KEY,
    tenant_id  bigint      NOT NULL REFERENCES tenants ON DELETE CASCADE,
    sha256     text        NOT NULL UNIQUE,
    name       text,
    scopes     text[]      NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON api_keys (tenant_id);

-- A session names its key by a digest that is salted with the session's own token.
CREATE TABLE console_sessions (
    sha256     text PRIMARY KEY,
    key_id     uuid REFERENCES api_keys ON DELETE CASCADE,
    admin_seal text,
    expires_at timestamptz NOT NULL,
    CHECK ((key_id IS NULL) <> (admin_seal IS NULL))
);
CREATE INDEX ON console_sessions (key_id);

CREATE TABLE config_versions (
    topic   text PRIMARY KEY,
    version bigint NOT NULL
);

CREATE TABLE nodes (
    id          text PRIMARY KEY,
    roles       text[]      NOT NULL,
    lease_kinds text[]      NOT NULL,
    started_at  timestamptz NOT NULL,
    seen_at     timestamptz NOT NULL
);

-- A lease lasts as long as its owner's row, so one heartbeat renews all that a node holds.
CREATE SEQUENCE lease_epochs;
CREATE TABLE leases (
    kind  text   NOT NULL,
    key   text   NOT NULL,
    owner text REFERENCES nodes ON DELETE SET NULL,
    epoch bigint NOT NULL,
    PRIMARY KEY (kind, key)
);

CREATE TABLE outbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id  uuid        NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    tenant_id   bigint      NOT NULL REFERENCES tenants ON DELETE CASCADE,
    type        text        NOT NULL,
    body        text        NOT NULL,
    status      text        NOT NULL DEFAULT 'pending',
    attempts    int         NOT NULL DEFAULT 0,
    attempt_log jsonb       NOT NULL DEFAULT '[]',
    created_at  timestamptz NOT NULL DEFAULT now(),
    due_at      timestamptz NOT NULL DEFAULT now(),
    give_up_at  timestamptz NOT NULL DEFAULT now() + interval '1 day'
);
CREATE INDEX ON outbox (tenant_id, due_at) WHERE status = 'pending';
CREATE INDEX ON outbox (tenant_id, id);
CREATE INDEX ON outbox (created_at);

-- No foreign key: the log outlives the tenant.
CREATE TABLE audit_log (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at     timestamptz NOT NULL DEFAULT now(),
    actor  text        NOT NULL,
    tenant text,
    action text        NOT NULL,
    target text        NOT NULL,
    detail json        NOT NULL
);
CREATE INDEX ON audit_log (tenant, id);
CREATE INDEX ON audit_log (at);
