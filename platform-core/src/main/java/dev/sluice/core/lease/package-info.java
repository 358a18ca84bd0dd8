/** Which node owns which partition, shard or device, and the fence that keeps a former owner out. */
@NullMarked
package dev.sluice.core.lease;

import org.jspecify.annotations.NullMarked;
