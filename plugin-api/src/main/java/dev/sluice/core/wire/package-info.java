/** How enums and durations are spelled in requests and replies. */
@NullMarked
package dev.sluice.core.wire;

import org.jspecify.annotations.NullMarked;
