CREATE TABLE recalculations (
    id        uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    device    text NOT NULL,
    point     text NOT NULL,
    from_at   bigint NOT NULL,
    to_at     bigint NOT NULL,
    -- Each comes after the calculated points that it reads. The first `done` are finished, and the next up to `reached`.
    points    bigint[] NOT NULL,
    done      integer NOT NULL DEFAULT 0,
    reached   bigint NOT NULL,
    written   bigint NOT NULL DEFAULT 0,
    error     text,
    job_instance_id bigint,
    created_at  timestamptz NOT NULL DEFAULT now(),
    turn_at     timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz
);
CREATE INDEX ON recalculations (tenant_id, created_at);
CREATE INDEX ON recalculations (turn_at) WHERE finished_at IS NULL;
