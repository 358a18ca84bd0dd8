/** The centre's side of polling: for a poller that shares its servers, and over HTTP for an edge. */
@NullMarked
package dev.sluice.iot.edge.uplink;

import org.jspecify.annotations.NullMarked;
