package dev.sluice.bulk.queue;

/** The coordinator's command to a dispatcher. {@code epoch} is that of its lease, so a deposed leader is ignored. */
public record Resize(long epoch, int workers) {}
