/** Makes every change to a submitted group, together with its slices and executions, while the group's row is locked. */
@NullMarked
package dev.sluice.bulk.lifecycle;

import org.jspecify.annotations.NullMarked;
