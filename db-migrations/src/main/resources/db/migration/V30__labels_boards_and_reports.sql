-- A device's own labels and parameters are among its settings, as label:NAME and parameter:NAME.
ALTER TABLE api_keys ADD labels jsonb NOT NULL DEFAULT '{}';
ALTER TABLE people ADD labels jsonb NOT NULL DEFAULT '{}';

CREATE TABLE boards (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name      text NOT NULL,
    settings  text NOT NULL,
    UNIQUE (tenant_id, name)
);

CREATE TABLE board_links (
    id       uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    board_id bigint NOT NULL REFERENCES boards ON DELETE CASCADE,
    sha256   text NOT NULL UNIQUE,
    name     text,
    labels   jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON board_links (board_id);

CREATE TABLE reports (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name      text NOT NULL,
    settings  text NOT NULL,
    -- The time that it is next due for, and when to look at it, which is later while it waits.
    next_at   timestamptz NOT NULL,
    look_at   timestamptz NOT NULL,
    waits_for text,
    -- The end of the last period that was sent by itself.
    sent_until timestamptz NOT NULL DEFAULT 'epoch',
    -- The last few, newest first.
    runs      text NOT NULL DEFAULT '[]',
    UNIQUE (tenant_id, name)
);
CREATE INDEX ON reports (look_at);

-- When it last had no backlog. A busy edge nearly always has a few values under way.
ALTER TABLE edges ADD drained_at timestamptz NOT NULL DEFAULT 'epoch';
