/** Caches of settings that follow their changes, so that no message costs a query. */
@NullMarked
package dev.sluice.core.config;

import org.jspecify.annotations.NullMarked;
