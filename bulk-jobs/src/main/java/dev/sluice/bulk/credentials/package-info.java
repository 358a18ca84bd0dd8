/** Signs the calls of rest actions in, with shared credentials or those of a tenant. */
@NullMarked
package dev.sluice.bulk.credentials;

import org.jspecify.annotations.NullMarked;
