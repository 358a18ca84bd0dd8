/** Signed calls to the addresses that an admin configured. */
@NullMarked
package dev.sluice.core.http;

import org.jspecify.annotations.NullMarked;
