package dev.sluice.core.role;

public enum Role {
    API,
    WORKER,
    COORDINATOR,
    POLLER,
    PIPELINE
}
