/** Task groups: their rows, their changes of status, and the routes that read and control them. */
@NullMarked
package dev.sluice.bulk.group;

import org.jspecify.annotations.NullMarked;
