/** The OPC UA driver. */
@NullMarked
package dev.sluice.opcua;

import org.jspecify.annotations.NullMarked;
