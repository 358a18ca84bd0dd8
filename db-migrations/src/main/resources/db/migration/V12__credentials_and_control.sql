-- A tenant's own credentials for an action, as JSON that SecretBox has sealed.
CREATE TABLE action_credentials (
    action      text NOT NULL REFERENCES bulk_actions ON DELETE CASCADE,
    tenant_id   bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    credentials text NOT NULL,
    PRIMARY KEY (action, tenant_id)
);

ALTER TABLE bulk_resources
    ADD per_tenant             boolean NOT NULL DEFAULT false,
    ADD tenant_rate_per_second double precision,
    ADD tenant_max_concurrency integer;

ALTER TABLE task_groups
    ADD order_by          text,
    ADD traceparent       text,
    ADD pause_at_failures integer,
    -- The failures that the group had when it was last resumed past that limit.
    ADD excused_failures  integer NOT NULL DEFAULT 0,
    -- Why it paused itself.
    ADD pause_reason      text;
