/** How many partitions there are, how large their pools may be, and what admins see of them. */
@NullMarked
package dev.sluice.bulk.partition;

import org.jspecify.annotations.NullMarked;
