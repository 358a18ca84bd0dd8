package dev.sluice.iot.history;

/** Where a stored block lies. The blocks of one point never overlap, and none crosses midnight UTC. */
record BlockSpan(long point, long firstAt, long lastAt, int count) {}
