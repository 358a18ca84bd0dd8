/**
 * Test reads and discoveries. Only a poller can reach a device, so an api node leaves its question in PostgreSQL and
 * waits there for the answer.
 */
@NullMarked
package dev.sluice.iot.device.question;

import org.jspecify.annotations.NullMarked;
