/** A poller in a building, which reaches the centre only by outbound HTTP with its site's key. */
@NullMarked
package dev.sluice.iot.edge;

import org.jspecify.annotations.NullMarked;
