/** Whether PostgreSQL and Redis answer, and what that means for this node's roles. */
@NullMarked
package dev.sluice.app.health;

import org.jspecify.annotations.NullMarked;
