/** Reads an upload as items, and checks them against their action. */
@NullMarked
package dev.sluice.bulk.read;

import org.jspecify.annotations.NullMarked;
