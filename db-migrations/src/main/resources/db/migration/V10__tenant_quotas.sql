-- What an admin has set for a tenant. A quota with no row has its default.
CREATE TABLE tenant_quotas (
    tenant_id bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    kind      text   NOT NULL,
    most      bigint NOT NULL CHECK (most >= 0),
    PRIMARY KEY (tenant_id, kind)
);

-- The rows that each recent version of a topic changed. A cache that misses a version here reloads everything.
CREATE TABLE config_changes (
    topic   text     NOT NULL,
    version bigint   NOT NULL,
    ids     bigint[] NOT NULL,
    PRIMARY KEY (topic, version)
);

-- Each family of events, such as alarm or task_group, has its own line to a webhook.
CREATE INDEX outbox_by_family ON outbox (tenant_id, split_part(type, '.', 1), due_at, id) WHERE status = 'pending';
DROP INDEX outbox_tenant_id_due_at_idx;
