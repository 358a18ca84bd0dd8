package dev.sluice.bulk.retention;

import java.util.UUID;

/** Published in the transaction that erases a group on request, for whatever keeps a copy of its items. */
public record GroupErased(UUID id) {}
