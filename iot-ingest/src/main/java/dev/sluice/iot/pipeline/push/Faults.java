package dev.sluice.iot.pipeline.push;

import org.jspecify.annotations.Nullable;

/** Hears what is wrong with the lines of a push. */
interface Faults {

    void add(long line, @Nullable String field, String message);
}
