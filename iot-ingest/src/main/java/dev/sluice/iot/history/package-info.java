/** Every value, once: staged quickly, compacted into blocks per point, and read back as values or buckets. */
@NullMarked
package dev.sluice.iot.history;

import org.jspecify.annotations.NullMarked;
