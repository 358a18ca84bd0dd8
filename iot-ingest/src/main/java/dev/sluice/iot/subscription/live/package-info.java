/** The live channel: the newest value of each point, published each 100 ms and sent on as server-sent events. */
@NullMarked
package dev.sluice.iot.subscription.live;

import org.jspecify.annotations.NullMarked;
