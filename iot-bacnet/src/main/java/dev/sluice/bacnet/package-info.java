/** The BACnet/IP driver. It is a module of its own because BACnet4J is GPL-3.0, and a build can leave it out. */
@NullMarked
package dev.sluice.bacnet;

import org.jspecify.annotations.NullMarked;
