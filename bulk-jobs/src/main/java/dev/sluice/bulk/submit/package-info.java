/** Turns an upload into a task group: reading and checking items, storing them as they stream in, and idempotency. */
@NullMarked
package dev.sluice.bulk.submit;

import org.jspecify.annotations.NullMarked;
