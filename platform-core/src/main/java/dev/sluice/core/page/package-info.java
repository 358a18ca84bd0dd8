/** Lists that are read a page at a time. */
@NullMarked
package dev.sluice.core.page;

import org.jspecify.annotations.NullMarked;
