/** Which points a tenant wants, on which channel, and the consumer groups that it has set up. */
@NullMarked
package dev.sluice.iot.subscription;

import org.jspecify.annotations.NullMarked;
