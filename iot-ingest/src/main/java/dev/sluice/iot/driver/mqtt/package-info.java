/** Takes values from MQTT brokers, and acknowledges each message once it is accepted. */
@NullMarked
package dev.sluice.iot.driver.mqtt;

import org.jspecify.annotations.NullMarked;
