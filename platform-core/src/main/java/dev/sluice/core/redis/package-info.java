/** How Redis keys are named. */
@NullMarked
package dev.sluice.core.redis;

import org.jspecify.annotations.NullMarked;
