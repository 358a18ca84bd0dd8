/** Errors that reach a client as RFC 9457 problems. */
@NullMarked
package dev.sluice.core.problem;

import org.jspecify.annotations.NullMarked;
