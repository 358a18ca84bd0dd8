/** What a device value is, and its binary and JSON forms. */
@NullMarked
package dev.sluice.iot.value;

import org.jspecify.annotations.NullMarked;
