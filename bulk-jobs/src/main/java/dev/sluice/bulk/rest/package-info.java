/** The {@code rest} action type, which calls an API that knows nothing of Sluice. */
@NullMarked
package dev.sluice.bulk.rest;

import org.jspecify.annotations.NullMarked;
