/** The {@code http} action type: a signed POST for each job. */
@NullMarked
package dev.sluice.bulk.http;

import org.jspecify.annotations.NullMarked;
