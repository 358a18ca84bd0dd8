package dev.sluice.bulk.action;

import org.jspecify.annotations.Nullable;

/**
 * Why an uploaded item is refused. Sluice adds the line number.
 *
 * @param field the field at fault, or null for the item as a whole
 * @param message what is wrong and how to mend it
 */
public record ItemProblem(@Nullable String field, String message) {}
