CREATE INDEX devices_by_site ON devices (site) WHERE link IS NOT NULL;

CREATE TABLE site_keys (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    site       text        NOT NULL,
    sha256     text        NOT NULL UNIQUE,
    name       text,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- What each edge last said of itself. Its id lives in its data folder, and so outlasts a restart.
CREATE TABLE edges (
    site            text        NOT NULL,
    id              uuid        NOT NULL,
    host            text        NOT NULL,
    version         text        NOT NULL,
    backlog         bigint      NOT NULL,
    dropped         bigint      NOT NULL,
    clock_offset_ms bigint,
    seen_at         timestamptz NOT NULL,
    PRIMARY KEY (site, id)
) WITH (fillfactor = 50);
