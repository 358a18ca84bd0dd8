/** The Modbus driver: TCP, RTU over TCP and serial RTU. Planning and decoding are pure; channels do the I/O. */
@NullMarked
package dev.sluice.iot.driver.modbus;

import org.jspecify.annotations.NullMarked;
