/** Deletes old audit entries and webhook deliveries. */
@NullMarked
package dev.sluice.app.retention;

import org.jspecify.annotations.NullMarked;
