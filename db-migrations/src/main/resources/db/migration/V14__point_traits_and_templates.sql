-- What a point's values mean: its description, states, no-data markers, valid range and poll interval.
ALTER TABLE points ADD COLUMN traits jsonb;

-- A device follows the template that its settings name, and holds a copy of its points.
CREATE TABLE device_templates (
    tenant_id bigint NOT NULL REFERENCES tenants (id) ON DELETE CASCADE,
    name      text   NOT NULL,
    protocol  text   NOT NULL,
    points    jsonb  NOT NULL DEFAULT '[]',
    PRIMARY KEY (tenant_id, name)
);

CREATE INDEX devices_by_template ON devices (tenant_id, (settings ->> 'template')) WHERE settings ->> 'template' IS NOT NULL;
