CREATE TABLE action_keys (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    action     text        NOT NULL REFERENCES bulk_actions ON DELETE CASCADE,
    sha256     text        NOT NULL UNIQUE,
    name       text,
    created_at timestamptz NOT NULL DEFAULT now()
);
