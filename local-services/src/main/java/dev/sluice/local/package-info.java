/** Starts real PostgreSQL and Redis servers on loopback, for local mode, the demo and the tests. */
@NullMarked
package dev.sluice.local;

import org.jspecify.annotations.NullMarked;
