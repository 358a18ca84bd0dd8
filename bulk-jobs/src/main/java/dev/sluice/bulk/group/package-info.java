/** Task groups as they stand, and the routes that read and follow them. */
@NullMarked
package dev.sluice.bulk.group;

import org.jspecify.annotations.NullMarked;
