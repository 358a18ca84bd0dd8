@NullMarked
package dev.sluice.iot.history.backfill;

import org.jspecify.annotations.NullMarked;
