/** The durable channel: a Redis stream per subscription, read by consumer groups that pull and acknowledge. */
@NullMarked
package dev.sluice.iot.subscription.durable;

import org.jspecify.annotations.NullMarked;
