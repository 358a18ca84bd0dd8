package dev.sluice.bulk.rest;

/** How a body is sent. */
public enum BodyFormat {
    JSON,
    FORM,
    NONE
}
