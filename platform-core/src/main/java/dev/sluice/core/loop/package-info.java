/** Background threads that outlast their dependencies' outages. */
@NullMarked
package dev.sluice.core.loop;

import org.jspecify.annotations.NullMarked;
