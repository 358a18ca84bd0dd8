-- Who may sign in by name. Emails are in lower case.
CREATE TABLE people (
    email text PRIMARY KEY,
    admin boolean NOT NULL
);

CREATE TABLE person_tenants (
    email     text   NOT NULL REFERENCES people ON DELETE CASCADE,
    tenant_id bigint NOT NULL REFERENCES tenants ON DELETE CASCADE,
    scopes    text[] NOT NULL,
    PRIMARY KEY (email, tenant_id)
);

ALTER TABLE console_sessions
    ADD COLUMN email text REFERENCES people ON DELETE CASCADE,
    DROP CONSTRAINT console_sessions_check,
    ADD CHECK (num_nonnulls(key_id, admin_seal, email) = 1);

ALTER TABLE alarms ADD COLUMN acknowledged_by text;
