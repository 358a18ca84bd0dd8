package dev.sluice.bulk.item;

/** Items of a group, from {@code first} up to {@code end}. Both are where a chunk starts, or past the last. */
public record ItemRange(long groupKey, int first, int end) {}
