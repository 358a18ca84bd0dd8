package dev.sluice.iot.pipeline.ingest;

/** Published when Redis has lost some of what it held for a shard. */
public record ShardWentBack(Shard shard) {}
